import { ReweaveError } from '@reweave/engine';

export function notFound(what: string, id: string): ReweaveError {
  return new ReweaveError('NOT_FOUND', `No ${what} has the id "${id}".`);
}

/** The value, or `NOT_FOUND` if there is none. */
export function found<T>(value: T | null | undefined, what: string, id: string): T {
  if (value === null || value === undefined) throw notFound(what, id);
  return value;
}
