import type { Row, Store } from '@reweave/runtime';
import { placeholders } from '@reweave/runtime';
import { groupBy } from '../group-by.ts';
import { escalationRecord, type IncidentRecord } from '../records.ts';

interface Share {
  incidentId: string;
  workflow: string;
  openCount: number;
  runCount: number;
  deadlineAt: number | null;
}

/** For each incident, its oldest open escalation, or its latest if none is open. */
function leadsOf(ids: string[], within: string): string {
  const pick = (where: string, order: string): string =>
    `(SELECT "id" FROM "Escalation" WHERE "incidentId" = wanted."column1" ${within} ${where} ORDER BY "openedAt" ${order}, "id" ${order} LIMIT 1)`;
  return `SELECT * FROM "Escalation" WHERE "id" IN (
    SELECT COALESCE(${pick(`AND "status" = 'OPEN'`, 'ASC')}, ${pick('', 'DESC')})
    FROM (VALUES ${ids.map((_, index) => `($${index + 1})`).join(', ')}) AS wanted)`;
}

function sharesOf(ids: string[], within: string): string {
  return `SELECT "incidentId", "workflow", CAST(COUNT(*) AS INTEGER) AS "openCount",
      CAST(COUNT(DISTINCT "runId") AS INTEGER) AS "runCount", MIN("deadlineAt") AS "deadlineAt"
    FROM "Escalation" WHERE "incidentId" IN (${placeholders(ids)}) AND "status" = 'OPEN' ${within}
    GROUP BY "incidentId", "workflow" ORDER BY "workflow"`;
}

/** With `workflows`, each is made up of their escalations alone. */
export async function readIncidents(
  { db, database }: Store,
  ids: string[],
  workflows?: readonly string[],
): Promise<(id: string) => IncidentRecord | undefined> {
  const values = [...ids];
  const within = workflows ? `AND "workflow" IN (${workflows.map((name) => `$${values.push(name)}`)})` : '';
  const [leads, shares, assignments] = await Promise.all([
    database.query<Row.Escalation>(leadsOf(ids, within), ...values),
    database.query<Share>(sharesOf(ids, within), ...values),
    db.incident.findMany({ where: { id: { in: ids } } }),
  ]);
  const leadOf = groupBy(leads, (row) => row.incidentId);
  const sharesFor = groupBy(shares, (share) => share.incidentId);
  const assignees = new Map(assignments.map(({ id, assignee }) => [id, assignee]));
  return (id) => {
    const [[lead], open] = [leadOf(id), sharesFor(id)];
    if (!lead) return undefined;
    const deadlines = open.flatMap(({ deadlineAt }) => deadlineAt ?? []);
    return {
      id,
      escalation: escalationRecord(lead),
      openCount: open.reduce((sum, share) => sum + share.openCount, 0),
      runCount: open.reduce((sum, share) => sum + share.runCount, 0),
      workflows: open.map(({ workflow }) => workflow),
      deadlineAt: deadlines.length > 0 ? Math.min(...deadlines) : null,
      assignee: open.length > 0 ? (assignees.get(id) ?? null) : null,
    };
  };
}
