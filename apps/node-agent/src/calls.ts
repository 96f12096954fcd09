import {
  HOST_CALLS,
  type HostFrameOf,
  type HostMethod,
  type HostParams,
  type HostResult,
  type ServerFrameOf,
  toFailure,
  CoveyError,
  LIMITS,
} from '@covey/contracts';
import { findAgent, type Places } from '@covey/host/agents';
import { AllowedFolders } from '@covey/host/machine';
import { acceptJob, inspectFolder } from '@covey/host/workspace';
import * as z from 'zod';

type Handler<Method extends HostMethod> = (
  params: HostParams<Method>,
  folders: AllowedFolders,
  places: Places,
) => Promise<HostResult<Method>>;

const HANDLERS: { [Method in HostMethod]: Handler<Method> } = {
  async preflight(params, folders, places) {
    const dir = await folders.resolve(params.dir);
    const [agent, folder] = await Promise.all([
      findAgent(places, params.agent),
      inspectFolder(dir),
    ]);
    return { dir, ...folder, scripted: agent.scripted === true };
  },
  listFolders: ({ path }, folders) => folders.list(path),
  async accept({ jobId, dir, title }, folders, { home }) {
    return acceptJob({ home, jobId, title, dir: await folders.resolve(dir) });
  },
};

export async function answerCall(
  places: Places,
  { id, method, params }: ServerFrameOf<'call'>,
): Promise<HostFrameOf<'reply'>> {
  try {
    const result = await call(places, method, params);
    if (Buffer.byteLength(JSON.stringify(result)) > LIMITS.bodyBytes - 1024) {
      throw new CoveyError('too_large', 'The machine’s answer is over the limit of 4 MiB.');
    }
    return { type: 'reply', id, result };
  } catch (error) {
    return { type: 'reply', id, error: toFailure(error) };
  }
}

async function call<Method extends HostMethod>(
  places: Places,
  method: Method,
  params: unknown,
): Promise<HostResult<Method>> {
  const { data, error } = HOST_CALLS[method].params.safeParse(params);
  if (error) throw new CoveyError('invalid_request', z.prettifyError(error));
  const handler: Handler<Method> = HANDLERS[method];
  return handler(data as HostParams<Method>, await AllowedFolders.load(places.home), places);
}
