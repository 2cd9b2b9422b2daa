import { CalendarClock, Webhook } from 'lucide-react';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { Badge } from '../../ui/badge.tsx';

export const TriggerBadgeFragment = graphql(
  `fragment TriggerBadge on Trigger { id workflow name schedule { cron pausedAt } problem { message } }`,
);

export function TriggerBadge({ trigger }: { trigger: ResultOf<typeof TriggerBadgeFragment> }): ReactNode {
  const { name, schedule, problem } = trigger;
  const [icon, what] = schedule ? [CalendarClock, schedule.cron] : [Webhook, name];
  if (schedule?.pausedAt) return <Badge icon={icon} tone="warn" label={`${what} · Paused`} />;
  if (problem) return <Badge icon={icon} tone="bad" label={`${what} · Failing`} title={problem.message} />;
  return <Badge icon={icon} label={what} />;
}
