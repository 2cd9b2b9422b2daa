import { ReweaveError } from '@reweave/engine';
import type { Store } from '../store/index.ts';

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
