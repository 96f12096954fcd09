import { createHash, randomBytes } from 'node:crypto';
import { AllowedFolders, expandHome, realPathOf, requireMachine } from '@covey/host/machine';
import { JobWorkspace } from '@covey/host/workspace';
import type { Place } from '../outbox/ledger';
import type { KeeperContext } from './context';

/** Where, and with what environment, a session's processes run. */
export interface Workplace {
  cwd: string;
  root: string;
  env: NodeJS.ProcessEnv;
  workspace?: JobWorkspace;
}

/** A new token for the session. Only its hash leaves the machine. */
async function issueCredentials(context: KeeperContext): Promise<NodeJS.ProcessEnv> {
  const { url } = await requireMachine(context.home);
  const token = `covey_session_${randomBytes(32).toString('base64url')}`;
  context.outbox.append({ kind: 'token', hash: createHash('sha256').update(token).digest('hex') });
  return { COVEY_URL: url, COVEY_SESSION_ID: context.sessionId, COVEY_TOKEN: token };
}

/** The real path of the session's folder, if the machine's owner allows it at this moment. */
export async function allowedDir({ home }: KeeperContext, { dir }: Place): Promise<string> {
  return (await AllowedFolders.load(home)).resolve(dir);
}

export async function reserveWorkplace(context: KeeperContext, place: Place): Promise<Workplace> {
  const dir = await allowedDir(context, place);
  context.processes.save();
  const env = { ...context.env, ...(await issueCredentials(context)) };
  const workspace = jobWorkspace(context, { ...place, dir }, env);
  if (!workspace) return { cwd: dir, root: dir, env };
  const reserved = await workspace.reserve();
  return { ...reserved, env: { ...env, ...reserved.env }, workspace };
}

/** Work is saved even if its folder is no longer allowed: only a prepared workspace has any. */
export async function saveWork(context: KeeperContext, place: Place): Promise<void> {
  const dir = await realPathOf(expandHome(place.dir));
  await jobWorkspace(context, { ...place, dir })?.save();
}

export async function discardWork(
  context: KeeperContext,
  place: Place,
  options: { deleteBranch: boolean },
): Promise<void> {
  const dir = await (await AllowedFolders.load(context.home)).permit(place.dir);
  await jobWorkspace(context, { ...place, dir })?.discard(options);
}

function jobWorkspace(
  { home, timeline, env: userEnv }: KeeperContext,
  { dir, job }: Place,
  env = userEnv,
): JobWorkspace | undefined {
  return (
    job && new JobWorkspace({ home, jobId: job.id, title: job.title, dir, env, reporter: timeline })
  );
}
