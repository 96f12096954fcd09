import type { Failure, HostMethod } from '@covey/contracts';
import type { Channel } from '@covey/server/platform';

/** For whichever API replica holds the host's link. */
export type HostMessage =
  | { type: 'commands' }
  | { type: 'draft.wanted'; sessionId: string }
  | { type: 'call'; id: string; method: HostMethod; params: unknown }
  /** Every other link of this host is out of date. Null when the host has been revoked. */
  | { type: 'linked'; linkId: string | null };

export interface Reply {
  result?: unknown;
  error?: Failure;
  /** No answer will come. */
  lost?: boolean;
}

export const toHost = (hostId: string): Channel<HostMessage> => `covey:host:${hostId}`;

/** Named by the host too, so that no host can answer for another. */
export const replyTo = (hostId: string, callId: string): Channel<Reply> =>
  `covey:reply:${hostId}:${callId}`;
