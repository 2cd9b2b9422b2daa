import { type Instance, parseJson } from '@reweave/engine';
import { placeholders, type Store, type WaitView, waitView } from '@reweave/runtime';
import { lookupBy } from '../lookup.ts';
import { batched, type Loader } from './batch.ts';

const MOST = 20;

// A worker's task is RUNNING, as is each node around it. Those came earlier, so the latest are read.
const ORDER = `"status" = 'RUNNING', CASE WHEN "status" = 'RUNNING' THEN -"position" ELSE "position" END`;

const endOf = ({ until }: WaitView): number => (until ? Date.parse(until) : Number.MAX_SAFE_INTEGER);

export function waitsOfRun({ database }: Store): Loader<string, WaitView[]> {
  return batched(async (ids) => {
    const rows = await database.query<{ runId: string; record: string }>(
      `SELECT n."runId", n."record" FROM (
        SELECT "runId", "id", row_number() OVER (PARTITION BY "runId" ORDER BY ${ORDER}) AS "place" FROM "Node"
        WHERE "runId" IN (${placeholders(ids)}) AND "status" IN ('WAITING', 'RETRYING', 'RUNNING') AND NOT "removed"
      ) w JOIN "Node" n ON n."runId" = w."runId" AND n."id" = w."id" WHERE w."place" <= ${MOST} ORDER BY n."position"`,
      ...ids,
    );
    const rowsOf = lookupBy(rows, ({ runId }) => runId);
    return (id) =>
      rowsOf(id)
        .flatMap(({ record }) => waitView(parseJson<Instance>(record)) ?? [])
        .sort((a, b) => endOf(a) - endOf(b));
  });
}
