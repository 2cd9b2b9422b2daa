import { ReweaveError } from '@reweave/engine';
import type * as Row from './generated/sqlite/browser.ts';
import type { Store } from './store.ts';

/** Says who has an open incident, or with null that nobody has. It keeps nobody else from deciding. */
export async function assignIncident({ db, changes }: Store, id: string, assignee: string | null): Promise<void> {
  const open = await db.escalation.findFirst({ where: { incidentId: id, status: 'OPEN' }, select: { id: true } });
  if (!open) throw new ReweaveError('NOT_FOUND', `No open incident has the id "${id}".`);
  const assignment = { assignee, assignedAt: Date.now() };
  await db.incident.upsert({ where: { id }, create: { id, ...assignment }, update: assignment });
  changes.publish({ topic: 'escalation', id: open.id });
}

/** Forgets the incidents whose escalations retention has removed. */
export async function pruneIncidents({ database }: Store): Promise<void> {
  const orphaned = 'NOT EXISTS (SELECT 1 FROM "Escalation" WHERE "incidentId" = "Incident"."id")';
  await database.writing((sql) => sql.query(`DELETE FROM "Incident" WHERE ${orphaned}`));
}

export async function runOfEscalation({ db }: Store, id: string): Promise<string | undefined> {
  return (await db.escalation.findUnique({ where: { id }, select: { runId: true } }))?.runId;
}

/** One of the run's open escalations, and an approval only if it has no other kind. */
export function openEscalationOf({ db }: Store, runId: string): Promise<Row.Escalation | null> {
  return db.escalation.findFirst({ where: { runId, status: 'OPEN' }, orderBy: { kind: 'desc' } });
}
