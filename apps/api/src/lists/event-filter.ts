import { stringifyJson } from '@reweave/engine';
import type { Row, Store } from '@reweave/runtime';
import { countRows, type Fragment, isIn, query } from '../sql.ts';
import { checkSize, type Listing, type Slice } from './paging.ts';

const MOST_TYPES = 200;

/** A run's events that meet a filter. It reads that run's log and no other. */
export function filteredEvents(
  { database }: Store,
  runId: string,
  { type, nodeId }: { type?: string[]; nodeId?: string },
): Listing<Row.Event, Row.Event> {
  checkSize('The number of types', type?.length ?? 0, MOST_TYPES);
  const events =
    ({ above, below }: Partial<Slice>): Fragment =>
    (bind) => {
      const conditions = [
        `"runId" = ${bind(runId)}`,
        isIn('"type"', type)(bind),
        // Unlike LIKE, this has no wildcards, and minds letter case in both databases.
        nodeId !== undefined && `REPLACE("data", ${bind(`"nodeId":${stringifyJson(nodeId)}`)}, '') <> "data"`,
        above && `"seq" > CAST(${bind(Number(above[0]))} AS FLOAT)`,
        below && `"seq" < CAST(${bind(Number(below[0]))} AS FLOAT)`,
      ];
      return `"Event" WHERE ${conditions.filter(Boolean).join(' AND ')}`;
    };
  return {
    order: { seq: 'number' },
    oldestFirst: true,
    read: (slice) =>
      query(
        database,
        (bind) => `SELECT * FROM ${events(slice)(bind)} ORDER BY "seq" ${slice.direction} LIMIT ${slice.take}`,
      ),
    count: () => countRows(database, events({})),
    view: (row) => row,
  };
}
