import { stringifyJson } from '@reweave/engine';
import type { Row, Store } from '@reweave/runtime';
import { checkSize, type Key, type Listing, type Slice } from './paging.ts';

const MOST_TYPES = 200;

/** A run's events that meet a filter. It reads that run's log and no other. */
export function filteredEvents(
  { database }: Store,
  runId: string,
  { type, nodeId }: { type?: string[]; nodeId?: string },
): Listing<Row.Event, Row.Event> {
  checkSize('The number of types', type?.length ?? 0, MOST_TYPES);
  const select = <Found>(columns: string, { above, below }: Partial<Slice>, rest = ''): Promise<Found[]> => {
    const values: Key[] = [];
    const bind = (value: Key): string => `$${values.push(value)}`;
    const conditions = [
      `"runId" = ${bind(runId)}`,
      type && (type.length > 0 ? `"type" IN (${type.map(bind).join(', ')})` : 'FALSE'),
      // Unlike LIKE, this has no wildcards, and minds letter case in both databases.
      nodeId !== undefined && `REPLACE("data", ${bind(`"nodeId":${stringifyJson(nodeId)}`)}, '') <> "data"`,
      above && `"seq" > CAST(${bind(Number(above[0]))} AS FLOAT)`,
      below && `"seq" < CAST(${bind(Number(below[0]))} AS FLOAT)`,
    ];
    return database.query(
      `SELECT ${columns} FROM "Event" WHERE ${conditions.filter(Boolean).join(' AND ')} ${rest}`,
      ...values,
    );
  };
  return {
    order: { seq: 'number' },
    oldestFirst: true,
    read: (slice) => select('*', slice, `ORDER BY "seq" ${slice.direction} LIMIT ${slice.take}`),
    count: async () => (await select<{ count: number }>('COUNT(*) AS "count"', {}))[0]?.count ?? 0,
    view: (row) => row,
  };
}
