import type { Row, Store } from '@reweave/runtime';
import { lookupBy } from '../lookup.ts';
import { escalationRecord, type IncidentRecord } from '../records.ts';
import { type Fragment, isIn, query } from '../sql.ts';

/** One workflow's open escalations in an incident. */
interface Share {
  incidentId: string;
  workflow: string;
  openCount: number;
  runCount: number;
  deadlineAt: number | null;
}

/** For each incident, its oldest open escalation, or its latest if none is open. */
function leadsOf(ids: string[], within: Fragment): Fragment {
  return (bind) => {
    const pick = (where: string, order: string): string =>
      `(SELECT "id" FROM "Escalation" WHERE "incidentId" = wanted."column1" AND ${within(bind)} ${where}
        ORDER BY "openedAt" ${order}, "id" ${order} LIMIT 1)`;
    return `SELECT * FROM "Escalation" WHERE "id" IN (
      SELECT COALESCE(${pick(`AND "status" = 'OPEN'`, 'ASC')}, ${pick('', 'DESC')})
      FROM (VALUES ${ids.map((id) => `(${bind(id)})`).join(', ')}) AS wanted)`;
  };
}

function sharesOf(ids: string[], within: Fragment): Fragment {
  return (bind) => `SELECT "incidentId", "workflow", CAST(COUNT(*) AS INTEGER) AS "openCount",
      CAST(COUNT(DISTINCT "runId") AS INTEGER) AS "runCount", MIN("deadlineAt") AS "deadlineAt"
    FROM "Escalation" WHERE ${isIn('"incidentId"', ids)(bind)} AND "status" = 'OPEN' AND ${within(bind)}
    GROUP BY "incidentId", "workflow" ORDER BY "workflow"`;
}

/** With `workflows`, each is made up of their escalations alone. */
export async function readIncidents(
  { db, database }: Store,
  ids: string[],
  workflows?: readonly string[],
): Promise<(id: string) => IncidentRecord | undefined> {
  const within = isIn('"workflow"', workflows);
  const [leads, shares, assignments] = await Promise.all([
    query<Row.Escalation>(database, leadsOf(ids, within)),
    query<Share>(database, sharesOf(ids, within)),
    db.incident.findMany({ where: { id: { in: ids } } }),
  ]);
  const leadOf = lookupBy(leads, (row) => row.incidentId);
  const sharesFor = lookupBy(shares, (share) => share.incidentId);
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
