// Statements whose text follows a filter. Every value is bound, and only names from the code are written into the text.
import type { Store } from '@reweave/runtime';

export type Querier = Pick<Store['database'], 'query'>;
type Argument = string | number;

/** Adds an argument to a statement, and gives its placeholder. */
export type Bind = (value: Argument) => string;
export type Fragment = (bind: Bind) => string;

export function query<Row>(sql: Querier, statement: Fragment): Promise<Row[]> {
  const values: Argument[] = [];
  const text = statement((value) => `$${values.push(value)}`);
  return sql.query(text, ...values);
}

export async function countRows(sql: Querier, source: Fragment): Promise<number> {
  const [row] = await query<{ count: number }>(sql, (bind) => `SELECT COUNT(*) AS "count" FROM ${source(bind)}`);
  return row?.count ?? 0;
}

/** `column` is quoted already. Every row meets it if there is no list, and none if the list is empty. */
export function isIn(column: string, values: readonly Argument[] | undefined): Fragment {
  if (!values) return () => 'TRUE';
  return (bind) => (values.length === 0 ? 'FALSE' : `${column} IN (${[...new Set(values)].map(bind).join(', ')})`);
}

/** The rows on one side of a cursor's keys. Every row meets it if there is no cursor. */
export function isBeyond(columns: string[], side: '<' | '>', keys: Argument[] | undefined): Fragment {
  return (bind) => (keys ? `("${columns.join('", "')}") ${side} (${keys.map(bind).join(', ')})` : 'TRUE');
}

export function allOf(conditions: Fragment[]): Fragment {
  return (bind) => conditions.map((condition) => condition(bind)).join(' AND ') || 'TRUE';
}

export type Columns = Record<string, 'TEXT' | 'INTEGER' | 'BOOLEAN' | 'DOUBLE PRECISION'>;

/** A `SELECT` of these rows. They are one argument, so its text is the same for any number of them. */
export function jsonRows({ database }: Store, columns: Columns, rows: unknown[][]): Fragment {
  const list = Object.entries(columns).map(([name, type], place) => `CAST(value ->> ${place} AS ${type}) AS "${name}"`);
  const elements = database.provider === 'sqlite' ? 'json_each' : 'json_array_elements';
  return (bind) => `SELECT ${list.join(', ')} FROM ${elements}(${bind(JSON.stringify(rows))})`;
}
