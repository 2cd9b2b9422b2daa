import type { Workflow } from '@reweave/engine';
import { hookPath, nextTimes } from '@reweave/runtime';

const TIMES_SHOWN = 3;

export type TriggerFinding = { name: string; tenant: string } & (
  | { schedule: string; timezone: string; nextTimes: string[] }
  | { webhook: string; path: string }
);

export function triggerFindings({ name: workflow, triggers = [] }: Workflow): TriggerFinding[] {
  return triggers.map((trigger) => {
    const { name, tenant } = trigger;
    if (trigger.type === 'webhook') return { name, tenant, webhook: trigger.scheme, path: hookPath(tenant, workflow) };
    const times = nextTimes(trigger, Date.now(), TIMES_SHOWN).map((time) => new Date(time).toISOString());
    return { name, tenant, schedule: trigger.cron, timezone: trigger.timezone, nextTimes: times };
  });
}

/** As `Mon 2027-01-04 07:00:00`. Sweden writes dates in that order. */
function localTime(time: string, timeZone: string): string {
  const date = new Date(time);
  return `${date.toLocaleString('en', { timeZone, weekday: 'short' })} ${date.toLocaleString('sv', { timeZone })}`;
}

export function triggerLines(finding: TriggerFinding): string[] {
  if ('webhook' in finding) return [`  ${finding.name}: POST ${finding.path}, verified as ${finding.webhook}`];
  const { name, schedule, timezone, nextTimes: times } = finding;
  return [
    `  ${name}: "${schedule}" in ${timezone}, next at`,
    ...times.map((time) => `    ${localTime(time, timezone)}  (${time.replace('.000', '')})`),
  ];
}
