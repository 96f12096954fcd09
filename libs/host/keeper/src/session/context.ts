import type { Logger } from 'pino';
import type { Courier } from '../channel/courier';
import type { Outbox } from '../outbox/outbox';
import type { SessionProcesses } from '../processes/session-processes';
import type { TimelineWriter } from './timeline-writer';

/** The parts of a keeper that last as long as its process. */
export interface KeeperContext {
  sessionId: string;
  home: string;
  tools: string;
  /** The user's environment, with the keeper's mark. */
  env: NodeJS.ProcessEnv;
  outbox: Outbox;
  timeline: TimelineWriter;
  courier: Courier;
  processes: SessionProcesses;
  log: Logger;
}
