import { type Instance, parseJson } from '@reweave/engine';
import { type Store, type WaitView, waitView } from '@reweave/runtime';

// A worker's task is RUNNING, as is each node around it. Those came earlier, so the latest are read.
const WAITING = `SELECT "record" FROM "Node"
  WHERE "runId" = $1 AND "status" IN ('WAITING', 'RETRYING', 'RUNNING') AND NOT "removed"
  ORDER BY "status" = 'RUNNING', CASE WHEN "status" = 'RUNNING' THEN -"position" ELSE "position" END LIMIT 20`;

const endOf = ({ until }: WaitView): number => (until ? Date.parse(until) : Number.MAX_SAFE_INTEGER);

export async function readWaits({ database }: Store, runId: string): Promise<WaitView[]> {
  const rows = await database.query<{ record: string }>(WAITING, runId);
  return rows.flatMap(({ record }) => waitView(parseJson<Instance>(record)) ?? []).sort((a, b) => endOf(a) - endOf(b));
}
