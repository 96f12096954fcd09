import type { Change } from '@covey/contracts';
import type { Channel } from './bus';

/** Tells a principal's open consoles what to fetch again. */
export const changesOf = (principalId: string): Channel<Change> => `covey:changes:${principalId}`;
