// Turns the incidents that are news into notifications.

import { randomUUID } from 'node:crypto';
import type { IncidentNotice } from '../escalations/notice.ts';
import { HOUR_MS } from '../timers.ts';
import type * as Row from './generated/sqlite/browser.ts';
import { inParts } from './statements.ts';
import type { Store } from './store.ts';

/** Gives the notice of an incident, from its oldest open escalation, and the ids of the targets that get it. */
type Addresser = (
  type: IncidentNotice['type'],
  oldest: Row.Escalation,
  runCount: number,
) => { notice: IncidentNotice; targets: string[] };

/** An incident that opens again this soon after it closed is the same one, and is no news. */
const REOPENS_WITHIN_MS = HOUR_MS;

interface Announced {
  id: string;
  announced: number;
  reminders: number;
}

/** An incident is news when none of it has been announced, and again each time that its oldest deadline passes. */
function newsOf(open: Announced[]): IncidentNotice['type'] | undefined {
  if (open.every(({ announced }) => announced === 0)) return 'incident.opened';
  const overdue = open.find(({ reminders }) => reminders > 0);
  return overdue && overdue.announced <= overdue.reminders ? 'incident.reminder' : undefined;
}

/** Marks the incident's escalations as announced and fills the outbox, in one transaction. */
export function announceIncident(store: Store, id: string, address: Addresser): Promise<void> {
  return store.db.$transaction(async (db) => {
    const now = Date.now();
    // This takes the row's lock, so a second server reads the escalations only once they are marked.
    await db.incident.upsert({ where: { id }, create: { id, announcedAt: now }, update: { announcedAt: now } });
    const open = await db.escalation.findMany({
      where: { incidentId: id, status: 'OPEN' },
      orderBy: [{ openedAt: 'asc' }, { id: 'asc' }],
      select: { id: true, runId: true, announced: true, reminders: true },
    });
    const behind = open.filter(({ announced, reminders }) => announced <= reminders);
    for (const reminders of new Set(behind.map((row) => row.reminders))) {
      const ids = behind.filter((row) => row.reminders === reminders).map((row) => row.id);
      for (const part of inParts(ids)) {
        await db.escalation.updateMany({ where: { id: { in: part } }, data: { announced: reminders + 1 } });
      }
    }
    const type = newsOf(open);
    if (!open[0] || !type) return;
    const oldest = await db.escalation.findUniqueOrThrow({ where: { id: open[0].id } });
    if (type === 'incident.opened') {
      const closedAt = { gte: oldest.openedAt - REOPENS_WITHIN_MS };
      const told = { incidentId: id, announced: { gt: 0 }, closedAt };
      if (await db.escalation.findFirst({ where: told, select: { id: true } })) return;
      // Whoever had it the last time that it was open does not have it now.
      await db.incident.updateMany({ where: { id, assignedAt: { lt: oldest.openedAt } }, data: { assignee: null } });
    }
    const { notice, targets } = address(type, oldest, new Set(open.map(({ runId }) => runId)).size);
    const row = { notice: JSON.stringify(notice), createdAt: now, dueAt: now, attempts: 0 };
    await db.notification.createMany({
      data: [...new Set(targets)].map((target) => ({ ...row, id: randomUUID(), target })),
    });
  });
}

/** Those with an open escalation, or a reminder of one, that has not been announced. */
export async function unannouncedIncidents({ db }: Store): Promise<string[]> {
  const behind = await db.escalation.groupBy({
    by: ['incidentId'],
    where: { status: 'OPEN', announced: { lte: db.escalation.fields.reminders }, quietUntil: { lte: Date.now() } },
  });
  return behind.map(({ incidentId }) => incidentId);
}
