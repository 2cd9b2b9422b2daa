import type { Escalation } from '@reweave/engine';
import { announceIncident, unannouncedIncidents } from '../store/announcements.ts';
import type { Store } from '../store/index.ts';
import { shown } from '../values/references.ts';
import { orNull, timeView } from '../views/time.ts';
import type { IncidentNotice } from './notice.ts';
import type { NotifyTarget } from './targets.ts';

export interface Announcer {
  store: Store;
  tenant: string;
  targets: NotifyTarget[];
  /** Where people reach the console. */
  url: string;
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

export async function announce(announcer: Announcer): Promise<void> {
  const { store, targets } = announcer;
  for (const id of await unannouncedIncidents(store)) {
    await announceIncident(store, id, (type, oldest, runCount) => {
      const notice = noticeOf(announcer, type, oldest, runCount);
      const listening = targets.filter(({ audience }) => audience?.includes(notice.data.audience) ?? true);
      return { notice, targets: listening.map((target) => target.id) };
    });
  }
}
