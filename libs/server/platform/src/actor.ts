/** A signed-in person. */
export interface Person {
  kind: 'person';
  id: string;
  name: string;
  admin: boolean;
  tokenId: string;
}

/** An agent, by its session's token. It can read that session, and nothing else. */
export interface SessionActor {
  kind: 'session';
  sessionId: string;
  ownerId: string;
  tokenId: string;
}

export type Actor = Person | SessionActor;

/** Covey itself: reconcilers, what hosts report, and finding out who a caller is. */
export const SYSTEM = { kind: 'system' } as const;
export type System = typeof SYSTEM;
