import { randomUUID } from 'node:crypto';
import type { Escalation } from '@reweave/engine';
import type { Store } from '../store/index.ts';
import { inParts } from '../store/statements.ts';
import { shown } from '../values/references.ts';
import { orNull, timeView } from '../views/time.ts';
import type { IncidentNotice } from './notice.ts';
import type { Target } from './targets.ts';

export interface Announcer {
  store: Store;
  tenant: string;
  targets: Target[];
  /** Where people reach the console. */
  url: string;
}

/** An incident that opens again this soon after it closed is the same one, and is no news. */
const REOPENS_WITHIN_MS = 3_600_000;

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

function noticeOf(
  { tenant, url }: Announcer,
  type: IncidentNotice['type'],
  { runId, workflow, record }: { runId: string; workflow: string; record: string },
  runCount: number,
): IncidentNotice {
  const { id, incidentId, nodeId, kind, audience, summary, deadlineAt }: Escalation = shown(JSON.parse(record));
  const link = `${url}/inbox/?incident=${encodeURIComponent(incidentId)}`;
  const about = { tenant, incidentId, escalationId: id, runId, nodeId, workflow, kind, audience, summary, runCount };
  return {
    type,
    timestamp: timeView(Date.now()),
    data: { ...about, deadlineAt: orNull(deadlineAt, timeView), url: link },
  };
}

/** Marks the incident's escalations as announced and fills the outbox, in one transaction. */
function announceIncident(announcer: Announcer, id: string): Promise<void> {
  return announcer.store.db.$transaction(async (db) => {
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
    const notice = noticeOf(announcer, type, oldest, new Set(open.map(({ runId }) => runId)).size);
    const listening = announcer.targets.filter(({ audience }) => audience?.includes(notice.data.audience) ?? true);
    const row = { notice: JSON.stringify(notice), createdAt: now, dueAt: now, attempts: 0 };
    await db.notification.createMany({
      data: [...new Set(listening.map((target) => target.id))].map((target) => ({ ...row, id: randomUUID(), target })),
    });
  });
}

export async function announce(announcer: Announcer): Promise<void> {
  const { db } = announcer.store;
  const behind = await db.escalation.groupBy({
    by: ['incidentId'],
    where: { status: 'OPEN', announced: { lte: db.escalation.fields.reminders }, quietUntil: { lte: Date.now() } },
  });
  for (const { incidentId } of behind) await announceIncident(announcer, incidentId);
}
