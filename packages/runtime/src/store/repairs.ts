// What the latest runs of a workflow show of its repairs.
import { type Instance, type Mutation, parseJson } from '@reweave/engine';
import type { Sql } from './database.ts';
import { placeholders } from './statements.ts';

const MOST_GROUPS = 500;
/** A patch has at most this many steps. */
const LONGEST_REPAIR = 20;

/** Repairs of one node as written, in one run, that are alike and helped. */
export interface HelpedRepairs {
  runId: string;
  nodeId: string;
  count: number;
  /** The place in the run's log of the last one's first mutation. */
  number: number;
}

/** Newest first. A replay is left out, as it reuses results and so shows no failure of theirs. */
export function latestRuns(sql: Sql, workflow: string, limit: number): Promise<{ id: string; nodeCount: number }[]> {
  return sql.query(
    'SELECT "id", "nodeCount" FROM "Run" WHERE "workflow" = $1 AND "replayOf" IS NULL ORDER BY "id" DESC LIMIT $2',
    workflow,
    limit,
  );
}

export async function helpedRepairs(sql: Sql, runIds: string[]): Promise<HelpedRepairs[]> {
  const rows = await sql.query<HelpedRepairs>(
    `SELECT "runId", "nodeId", COUNT(*) AS "count", MAX("number") AS "number" FROM "GraphMutation"
      WHERE "runId" IN (${placeholders(runIds)}) AND "helped" AND "repairCostUsd" IS NOT NULL
        AND "strategy" NOT IN ('RETRY', 'WAIT', 'DECISION')
      GROUP BY "runId", "nodeId", "strategy", "repair", "failure", "model"
      ORDER BY COUNT(*) DESC, "runId" DESC, MAX("number") LIMIT ${MOST_GROUPS}`,
    ...runIds,
  );
  return rows.map((row) => ({ ...row, count: Number(row.count), number: Number(row.number) }));
}

/** The mutations of the repair that starts at this place in the log. */
export async function repairAt(sql: Sql, runId: string, number: number): Promise<Mutation[]> {
  const mutations: Mutation[] = [];
  while (mutations.length < LONGEST_REPAIR) {
    const select = 'SELECT "record" FROM "GraphMutation" WHERE "runId" = $1 AND "number" = $2';
    const [row] = await sql.query<{ record: string }>(select, runId, number + mutations.length);
    const mutation = row && parseJson<Mutation>(row.record);
    if (!mutation || mutation.repairId !== (mutations[0] ?? mutation).repairId) break;
    mutations.push(mutation);
  }
  return mutations;
}

/** Its large values are left out. */
export async function storedInstance(sql: Sql, runId: string, id: string): Promise<Instance | undefined> {
  const select = 'SELECT "record" FROM "Node" WHERE "runId" = $1 AND "id" = $2';
  const [row] = await sql.query<{ record: string }>(select, runId, id);
  return row && parseJson(row.record);
}

/** The instances that have run to an end or to a person, less helpers. */
export async function triedInstances(sql: Sql, runId: string): Promise<string[]> {
  const rows = await sql.query<{ id: string }>(
    `SELECT "id" FROM "Node" WHERE "runId" = $1 AND NOT "removed" AND "id" NOT LIKE '%:%'
      AND "status" NOT IN ('PENDING', 'RUNNING', 'SKIPPED')`,
    runId,
  );
  return rows.map(({ id }) => id);
}

export async function isFixRevoked(sql: Sql, id: string): Promise<boolean> {
  return (await sql.query('SELECT 1 FROM "RememberedFix" WHERE "id" = $1 AND "revokedAt" IS NULL', id)).length === 0;
}
