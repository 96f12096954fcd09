import * as z from 'zod';
import { Answer, Approval } from './approvals';
import { EnrollHost, Enrollment, FolderListing, Host } from './hosts';
import * as identity from './identity';
import { Job, JobQuery, JobSummary, SubmitJob } from './jobs';
import { AddRule, ProjectRule } from './permissions';
import { Id, listOf, Name, Path } from './primitives';
import { Profile, SaveProfile } from './profiles';
import * as sessions from './sessions';
import { TimelineEvent } from './timeline';

/**
 * Who may call a route at all; its service then decides about the object. `session` admits a
 * session's own token as well as people.
 */
export type Access = 'public' | 'session' | 'person' | 'admin';

export interface Route {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Below `/api/v1`. Every `:name` is an id. */
  path: string;
  access: Access;
  summary: string;
  query?: z.ZodObject;
  body?: z.ZodObject;
  /** With none the answer is 204. `bytes` is a body that is not JSON. */
  response?: z.ZodType | 'bytes';
}

function route<
  const RoutePath extends string,
  const Who extends Access,
  const Shapes extends Pick<Route, 'query' | 'body' | 'response'>,
>(
  method: Route['method'],
  path: RoutePath,
  access: Who,
  summary: string,
  shapes: Shapes,
): Pick<Route, 'method' | 'summary'> & { path: RoutePath; access: Who } & Shapes {
  return { method, path, access, summary, ...shapes };
}

/** The REST API. Controllers, validation, OpenAPI and the client all come from this table. */
export const ROUTES = {
  signIn: route('POST', '/auth/sign-in', 'public', 'Trade a one-time link for a cookie', {
    body: z.strictObject({ token: identity.OneTimeToken }),
    response: identity.Me,
  }),
  login: route('POST', '/auth/login', 'public', 'Trade a one-time link for an API token', {
    body: identity.CreateToken.extend({ token: identity.OneTimeToken }),
    response: identity.NewApiToken,
  }),
  signOut: route('POST', '/auth/sign-out', 'person', 'Revoke the cookie or token in use', {}),
  createSignInLink: route('POST', '/auth/links', 'person', 'Make a sign-in link for yourself', {
    response: identity.OneTimeLink,
  }),
  getMe: route('GET', '/me', 'session', 'Describe the caller', { response: identity.Me }),

  listTokens: route('GET', '/tokens', 'person', 'List your API tokens', {
    response: listOf(identity.ApiToken),
  }),
  createToken: route('POST', '/tokens', 'person', 'Make an API token', {
    body: identity.CreateToken,
    response: identity.NewApiToken,
  }),
  revokeToken: route('DELETE', '/tokens/:id', 'person', 'Revoke an API token', {}),

  listUsers: route('GET', '/users', 'person', 'List the people in your teams', {
    response: listOf(identity.User),
  }),
  inviteUser: route('POST', '/users', 'admin', 'Invite a person by a one-time link', {
    body: identity.Invite,
    response: identity.Invitation,
  }),

  listTeams: route('GET', '/teams', 'person', 'List teams', { response: listOf(identity.Team) }),
  createTeam: route('POST', '/teams', 'admin', 'Create a team', {
    body: z.strictObject({ name: Name }),
    response: identity.Team,
  }),
  listMembers: route('GET', '/teams/:id/members', 'person', 'List a team’s members', {
    response: listOf(identity.Member),
  }),
  setMember: route('PUT', '/teams/:id/members/:userId', 'person', 'Add a member or set a role', {
    body: z.strictObject({ role: identity.TeamRole }),
    response: identity.Member,
  }),
  removeMember: route('DELETE', '/teams/:id/members/:userId', 'person', 'Remove a member', {}),

  listProjects: route('GET', '/projects', 'person', 'List projects', {
    response: listOf(identity.Project),
  }),
  createProject: route('POST', '/projects', 'person', 'Create a project', {
    body: identity.CreateProject,
    response: identity.Project,
  }),
  listRules: route('GET', '/projects/:id/rules', 'person', 'List a project’s rules', {
    response: listOf(ProjectRule),
  }),
  addRule: route('POST', '/projects/:id/rules', 'person', 'Add an allow or deny rule', {
    body: AddRule,
    response: ProjectRule,
  }),
  removeRule: route('DELETE', '/projects/:id/rules/:ruleId', 'person', 'Remove a rule', {}),

  listProfiles: route('GET', '/profiles', 'person', 'List profiles', { response: listOf(Profile) }),
  saveProfile: route('POST', '/profiles', 'person', 'Create a profile, or replace it by name', {
    body: SaveProfile,
    response: Profile,
  }),
  deleteProfile: route('DELETE', '/profiles/:id', 'person', 'Delete a profile', {}),

  listAudit: route('GET', '/audit', 'person', 'List your audit entries; for an admin, all', {
    query: identity.AuditQuery,
    response: listOf(identity.AuditEntry),
  }),

  createEnrollment: route('POST', '/enrollments', 'person', 'Make a token to enroll a machine', {
    response: Enrollment,
  }),
  enrollHost: route('POST', '/hosts', 'public', 'Enroll a machine', {
    body: EnrollHost,
    response: Host,
  }),
  listHosts: route('GET', '/hosts', 'person', 'List your machines', { response: listOf(Host) }),
  revokeHost: route('DELETE', '/hosts/:id', 'person', 'Revoke a machine', {}),
  listFolders: route('GET', '/hosts/:id/folders', 'person', 'List the folders in a folder', {
    query: z.strictObject({ path: Path.optional() }),
    response: FolderListing,
  }),

  startSession: route('POST', '/sessions', 'person', 'Start a session', {
    body: sessions.StartSession,
    response: sessions.Session,
  }),
  listSessions: route('GET', '/sessions', 'session', 'List sessions', {
    query: sessions.SessionQuery,
    response: listOf(sessions.Session),
  }),
  getSession: route('GET', '/sessions/:id', 'session', 'Describe a session', {
    response: sessions.Session,
  }),
  updateSession: route('PATCH', '/sessions/:id', 'person', 'Change a session’s settings', {
    body: sessions.UpdateSession,
    response: sessions.Session,
  }),
  stopSession: route('POST', '/sessions/:id/stop', 'person', 'End every process of a session', {
    response: sessions.Session,
  }),
  restartSession: route('POST', '/sessions/:id/restart', 'person', 'Stop, then resume a session', {
    response: sessions.Session,
  }),
  sendPrompt: route('POST', '/sessions/:id/turns', 'person', 'Send a prompt, or queue it', {
    body: sessions.SendPrompt,
    response: sessions.Turn,
  }),
  getTurn: route('GET', '/sessions/:id/turns/:turnId', 'session', 'Describe a turn', {
    response: sessions.Turn,
  }),
  cancelTurn: route('POST', '/sessions/:id/cancel', 'person', 'Cancel turns, keeping the agent', {
    body: sessions.CancelTurn,
    response: sessions.Session,
  }),
  listEvents: route('GET', '/sessions/:id/events', 'session', 'Read the timeline, oldest first', {
    query: sessions.EventQuery,
    response: listOf(TimelineEvent),
  }),
  getBlob: route('GET', '/sessions/:id/blobs/:blobId', 'session', 'Fetch an output or an image', {
    response: 'bytes',
  }),

  listApprovals: route('GET', '/approvals', 'person', 'List the approvals that are open', {
    query: z.strictObject({ sessionId: Id.optional() }),
    response: listOf(Approval),
  }),
  getApproval: route('GET', '/approvals/:id', 'person', 'Describe an approval', {
    response: Approval,
  }),
  answerApproval: route('POST', '/approvals/:id/answer', 'person', 'Answer an approval', {
    body: Answer,
    response: Approval,
  }),

  submitJob: route('POST', '/jobs', 'person', 'Submit a job', { body: SubmitJob, response: Job }),
  listJobs: route('GET', '/jobs', 'person', 'List jobs', {
    query: JobQuery,
    response: listOf(JobSummary),
  }),
  getJob: route('GET', '/jobs/:id', 'person', 'Describe a job', { response: Job }),
  getJobDiff: route('GET', '/jobs/:id/diff', 'person', 'Fetch what the agent changed', {
    response: 'bytes',
  }),
  cancelJob: route('POST', '/jobs/:id/cancel', 'person', 'Cancel a job', { response: Job }),
  retryJob: route('POST', '/jobs/:id/retry', 'person', 'Try a failed or cancelled job again', {
    response: Job,
  }),
  sendFeedback: route('POST', '/jobs/:id/feedback', 'person', 'Send feedback into its session', {
    body: sessions.SendPrompt,
    response: Job,
  }),
  acceptJob: route('POST', '/jobs/:id/accept', 'person', 'Merge a job’s changes', {
    response: Job,
  }),
  rejectJob: route('POST', '/jobs/:id/reject', 'person', 'Reject a job’s changes', {
    response: Job,
  }),
} satisfies Record<string, Route>;

export type RouteName = keyof typeof ROUTES;
