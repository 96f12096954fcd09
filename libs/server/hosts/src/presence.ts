import type { Rows } from '@covey/server/platform';

export type Presence = 'online' | 'offline' | 'revoked';

export function presenceOf(host: Pick<Rows.Host, 'onlineUntil' | 'revokedAt'>): Presence {
  if (host.revokedAt) return 'revoked';
  return host.onlineUntil && host.onlineUntil > new Date() ? 'online' : 'offline';
}
