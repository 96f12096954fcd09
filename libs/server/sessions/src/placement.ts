import {
  CoveyError,
  type HostResult,
  type Limits,
  type Profile,
  type SessionRequest,
} from '@covey/contracts';
import { chooseHost } from '@covey/server/hosts';
import { findProfile, membershipIn, projectOfFolder } from '@covey/server/identity';
import {
  newId,
  type Person,
  type Prisma,
  type Rows,
  type Transaction,
} from '@covey/server/platform';
import type { SessionConfig, SessionRow } from './session-row';
import { NO_USAGE } from './usage';

/** A request with its team, profile and machine looked up. */
export interface Plan {
  host: Rows.Host;
  limits: Limits;
  /** For the timeline, when the profile is not followed to the letter. */
  notice?: string;
  session: Prisma.SessionUncheckedCreateInput & { id: string };
}

export async function planSession(
  tx: Transaction,
  actor: Person,
  request: SessionRequest & { limits?: Limits },
): Promise<Plan> {
  const { teamId, profile } = await chooseTeam(tx, actor, request);
  const settings = profile?.settings;
  const agent = request.agent ?? settings?.agent;
  if (!agent) throw new CoveyError('invalid_request', 'Name an agent or a profile.');
  const host = await chooseHost(tx, actor, request.host);

  // A model or mode belongs to one agent, so it does not outlast a change of agent.
  const own = agent === settings?.agent ? settings : undefined;
  const limits = { ...settings?.limits, ...request.limits };
  const { mcpServers = [], rules = [], permissions = 'edits' } = settings ?? {};
  // A machine belongs to its owner, so what somebody else wrote can only ask for more care.
  const foreign = profile !== undefined && profile.authorId !== host.ownerId;
  const config: SessionConfig = {
    model: request.model ?? own?.model,
    mode: request.mode ?? own?.mode,
    instructions: settings?.instructions,
    permissions: request.permissions ?? (foreign && permissions === 'auto' ? 'edits' : permissions),
    rules: foreign ? rules.filter(({ effect }) => effect === 'deny') : rules,
    mcpServers,
    mcpNeedsApproval: foreign && mcpServers.length > 0,
    maxCostUsd: limits.maxCostUsd,
  };
  const session = {
    id: newId(),
    ownerId: actor.id,
    teamId,
    hostId: host.id,
    agent,
    dir: request.dir,
    label: request.label,
    profile: profile?.name,
    config,
    phase: 'starting',
    usage: NO_USAGE,
  } as const;
  const tightened =
    config.rules.length < rules.length ||
    config.permissions !== (request.permissions ?? permissions);
  const notice = tightened
    ? `Somebody else wrote the profile "${profile?.name}", so its allow rules and "auto" don’t hold on your machine. Save a copy as your own to use them.`
    : undefined;
  return { host, limits, session, notice };
}

/** A profile brings its team with it, unless the request names one. */
async function chooseTeam(
  tx: Transaction,
  actor: Person,
  request: SessionRequest,
): Promise<{ teamId: string; profile?: Profile }> {
  const named = request.team ? await membershipIn(tx, actor, request.team, 'member') : undefined;
  const profile = request.profile
    ? await findProfile(tx, actor, request.profile, named?.teamId)
    : undefined;
  const { teamId } = named ?? (await membershipIn(tx, actor, profile?.teamId, 'member'));
  return { teamId, profile };
}

/** The columns that follow from what the host has said about a session's folder. */
export async function locate(
  tx: Transaction,
  { teamId, ownerId, hostId }: Pick<SessionRow, 'teamId' | 'ownerId' | 'hostId'>,
  { dir, repository, remote, scripted }: HostResult<'preflight'>,
): Promise<Pick<SessionRow, 'dir' | 'scripted' | 'projectId'>> {
  const path = repository ?? dir;
  const projectId = await projectOfFolder(tx, { teamId, ownerId, hostId, path, remote });
  return { dir, scripted, projectId };
}

/** Refuses new work in a session whose machine or team the actor no longer has. */
export async function requireUsable(
  tx: Transaction,
  actor: Person,
  session: SessionRow,
): Promise<void> {
  const { hostId, teamId } = session;
  if (!(await tx.host.count({ where: { id: hostId, revokedAt: null } }))) {
    throw new CoveyError(
      'no_machine',
      'This session’s machine has been revoked. Start another session.',
    );
  }
  await membershipIn(tx, actor, teamId, 'member');
}
