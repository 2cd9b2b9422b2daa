import { type Escalation, parseJson } from '@reweave/engine';
import type { Sql } from './database.ts';

export type Parked = Escalation & { runId: string };

/** The parked nodes of one incident: those of one run, or with no `runId` those of all. */
export interface ParkedGroup {
  incidentId: string;
  runId?: string;
}

export function parkedGroups(sql: Sql): Promise<ParkedGroup[]> {
  return sql.query(`SELECT DISTINCT "incidentId" FROM "Escalation" WHERE "status" = 'OPEN' AND "parked" = TRUE`);
}

/** Oldest first. */
export async function parkedAfter(
  sql: Sql,
  { incidentId, runId }: ParkedGroup,
  { openedAt, id }: Pick<Escalation, 'openedAt' | 'id'>,
  limit: number,
): Promise<Parked[]> {
  const rows = await sql.query<{ runId: string; record: string }>(
    `SELECT "runId", "record" FROM "Escalation" WHERE "incidentId" = $1 AND "status" = 'OPEN' AND "parked"
      AND ("openedAt", "id") > ($2, $3) ${runId ? 'AND "runId" = $5' : ''} ORDER BY "openedAt", "id" LIMIT $4`,
    ...[incidentId, openedAt, id, limit, ...(runId ? [runId] : [])],
  );
  return rows.map((row) => ({ ...parseJson<Escalation>(row.record), runId: row.runId }));
}

/** Nothing once its escalation has closed. `isOut` while its node is being tried. */
export async function probeState(sql: Sql, id: string): Promise<{ isOut: boolean; probeAfter?: number } | undefined> {
  const [row] = await sql.query<{ record: string; status: string | null }>(
    `SELECT "Escalation"."record", "Node"."status" FROM "Escalation"
      LEFT JOIN "Node" ON "Node"."runId" = "Escalation"."runId" AND "Node"."id" = "Escalation"."nodeId"
      WHERE "Escalation"."id" = $1 AND "Escalation"."status" = 'OPEN'`,
    id,
  );
  return row && { isOut: row.status !== 'WAITING', probeAfter: parseJson<Escalation>(row.record).probeAfter };
}

/** The runs with a step that is outwaiting its service. */
export async function outwaitingRuns(sql: Sql, now: number): Promise<string[]> {
  const rows = await sql.query<{ runId: string }>(
    `SELECT DISTINCT "runId" FROM "Escalation" WHERE "status" = 'OPEN' AND "parked" = TRUE AND "quietUntil" > $1`,
    now,
  );
  return rows.map(({ runId }) => runId);
}
