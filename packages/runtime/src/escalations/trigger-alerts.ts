import { postAlerts } from '../store/triggers.ts';
import { timeView } from '../views/time.ts';
import type { Announcer } from './announce.ts';
import type { TriggerNotice } from './notice.ts';

/** Tells of the schedules and webhooks that have a problem. */
export function announceTriggers({ store, tenant, targets, url }: Announcer): Promise<void> {
  const listening = targets.filter(({ audience }) => audience?.includes('INFRASTRUCTURE') ?? true);
  return postAlerts(store, [...new Set(listening.map(({ id }) => id))], (id, trouble): TriggerNotice => {
    const { outcome, since, count, message } = trouble;
    const cut = id.lastIndexOf('/');
    const [workflow, trigger] = [id.slice(0, cut), id.slice(cut + 1)];
    const link = `${url}/workflows/?name=${encodeURIComponent(workflow)}`;
    return {
      type: 'trigger.failing',
      timestamp: timeView(Date.now()),
      data: { tenant, workflow, trigger, outcome, summary: message, since: timeView(since), count, url: link },
    };
  });
}
