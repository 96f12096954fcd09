import { CoveyError } from '@covey/contracts';

/** What an actor may not see gets the same answer as what does not exist. */
export function notFound(kind: string, id: string): CoveyError {
  return new CoveyError('not_found', `There is no ${kind} "${id}", or you may not see it.`);
}

export function found<Row>(row: Row | null | undefined, kind: string, id: string): Row {
  if (row == null) throw notFound(kind, id);
  return row;
}
