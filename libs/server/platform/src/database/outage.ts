/** Prisma's codes, the system's, and Postgres's classes 08 (connection) and 57P (shutting down). */
const OUTAGE =
  /\b(P100[128]|P1017|P2024|P2037|ECONNRE\w+|EPIPE|ETIMEDOUT|08\d{3}|57P0\d)\b|DatabaseNotReachable|ConnectionClosed|Connection terminated|Unable to start a transaction/;

/** Whether Postgres is away or full, so that the same request may work a moment later. */
export function isDatabaseOutage(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const { code, message, cause } = error as NodeJS.ErrnoException;
  const { kind, originalCode } = (cause ?? {}) as Record<string, unknown>;
  return OUTAGE.test([code, kind, originalCode, message].join(' '));
}
