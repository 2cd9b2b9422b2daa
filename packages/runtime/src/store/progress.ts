import type { Mutation } from '@reweave/engine';
import type { Sql } from './database.ts';
import type * as Row from './generated/sqlite/browser.ts';

type Counts = Pick<Row.Run, 'startedAt' | 'doneCount' | 'nodeCount' | 'costUsd' | 'costKnown'>;

export interface RunProgress extends Counts {
  /** A few of the nodes that have started and not ended. */
  active: Pick<Row.Node, 'id' | 'status'>[];
  /** Those after the first `repairsSeen`. */
  repairs: Mutation[];
}

const NAMED_NODES = 4;

/** In plain SQL: Prisma's first query would hold up a short run for longer than the run takes. */
export async function runProgress(sql: Sql, runId: string, repairsSeen: number): Promise<RunProgress | undefined> {
  const [run] = await sql.query<Counts>(
    'SELECT "startedAt", "doneCount", "nodeCount", "costUsd", "costKnown" FROM "Run" WHERE "id" = $1',
    runId,
  );
  if (!run) return undefined;
  const active = await sql.query<Pick<Row.Node, 'id' | 'status'>>(
    `SELECT "id", "status" FROM "Node" WHERE "runId" = $1 AND "status" IN ('RUNNING', 'VERIFYING', 'RETRYING', 'WAITING') LIMIT $2`,
    runId,
    NAMED_NODES,
  );
  const repairs = await sql.query<Pick<Row.GraphMutation, 'record'>>(
    'SELECT "record" FROM "GraphMutation" WHERE "runId" = $1 AND "number" > $2 ORDER BY "number"',
    runId,
    repairsSeen,
  );
  return { ...run, active, repairs: repairs.map(({ record }) => JSON.parse(record)) };
}
