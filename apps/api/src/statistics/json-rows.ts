import type { Store } from '@reweave/runtime';

export type Columns = Record<string, 'TEXT' | 'INTEGER' | 'BOOLEAN' | 'DOUBLE PRECISION'>;

/** A `SELECT` of the rows that `$1` holds as a JSON array of arrays. Its text is the same for any number of rows. */
export function jsonRows({ database }: Store, columns: Columns): string {
  const list = Object.entries(columns).map(([name, type], place) => `CAST(value ->> ${place} AS ${type}) AS "${name}"`);
  return `SELECT ${list.join(', ')} FROM ${database.provider === 'sqlite' ? 'json_each' : 'json_array_elements'}($1)`;
}
