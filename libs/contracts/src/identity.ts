import * as z from 'zod';
import { Id, Name, PageQuery, Path, Timestamp } from './primitives';

export const TeamRole = z.enum(['viewer', 'member', 'admin']);
export type TeamRole = z.infer<typeof TeamRole>;

export const User = z
  .object({ id: Id, name: z.string(), admin: z.boolean().describe('An organization admin.') })
  .meta({ id: 'User' });
export type User = z.infer<typeof User>;

export const Team = z
  .object({ id: Id, name: z.string(), role: TeamRole.nullable().describe('The caller’s role.') })
  .meta({ id: 'Team' });
export type Team = z.infer<typeof Team>;

export const Member = z.object({ id: Id, name: z.string(), role: TeamRole }).meta({ id: 'Member' });
export type Member = z.infer<typeof Member>;

export const Me = z
  .object({
    user: User,
    teams: z.array(Team),
    version: z.string(),
    demo: z.boolean().describe('This installation holds only the demo’s data.'),
  })
  .meta({ id: 'Me' });
export type Me = z.infer<typeof Me>;

/** A team by id or by name. Without one, the caller's first team in which they may work. */
export const TeamChoice = Name.optional();

export const Invite = z.strictObject({
  name: Name,
  team: Name.optional().describe('A team’s id or name. Without one they get a team of their own.'),
  role: TeamRole.default('member'),
  admin: z.boolean().default(false),
});
export type Invite = z.infer<typeof Invite>;

export const OneTimeLink = z
  .object({ url: z.string(), token: z.string(), expiresAt: Timestamp })
  .meta({ id: 'OneTimeLink' });
export type OneTimeLink = z.infer<typeof OneTimeLink>;

export const Invitation = OneTimeLink.extend({ user: User }).meta({ id: 'Invitation' });
export type Invitation = z.infer<typeof Invitation>;

export const OneTimeToken = z.string().min(1).max(200);

export const ApiToken = z
  .object({
    id: Id,
    name: z.string(),
    createdAt: Timestamp,
    expiresAt: Timestamp,
    lastUsedAt: Timestamp.nullable(),
  })
  .meta({ id: 'ApiToken' });
export type ApiToken = z.infer<typeof ApiToken>;

export const NewApiToken = ApiToken.extend({
  token: z.string().describe('Shown once. Send it as `Authorization: Bearer`.'),
}).meta({ id: 'NewApiToken' });
export type NewApiToken = z.infer<typeof NewApiToken>;

export const CreateToken = z.strictObject({
  name: Name.default('API token'),
  expiresInDays: z.number().positive().max(365).default(90),
});
export type CreateToken = z.infer<typeof CreateToken>;

export const Project = z
  .object({
    id: Id,
    teamId: Id,
    name: z.string(),
    remote: z.string().nullable().describe('Canonical, such as `github.com/acme/shop`.'),
    createdAt: Timestamp,
  })
  .meta({ id: 'Project' });
export type Project = z.infer<typeof Project>;

export const CreateProject = z.strictObject({
  name: Name,
  repo: Path.optional(),
  team: TeamChoice,
});
export type CreateProject = z.infer<typeof CreateProject>;

export const AuditEntry = z
  .object({
    id: Id,
    at: Timestamp,
    actorId: Id.nullable(),
    teamId: Id.nullable(),
    action: z.string(),
    targetId: z.string(),
    details: z.record(z.string(), z.unknown()),
  })
  .meta({ id: 'AuditEntry' });
export type AuditEntry = z.infer<typeof AuditEntry>;

export const AuditQuery = PageQuery.extend({
  before: z
    .string()
    .regex(/^\d{1,18}$/)
    .optional(),
  action: Name.optional(),
  targetId: Id.optional(),
});
export type AuditQuery = z.infer<typeof AuditQuery>;
