import { test } from 'vitest';
import { step, useStage } from './support/stage.ts';
import { shows, useVisitors } from './support/visitors.ts';

const stage = useStage({
  report: {
    triggers: [
      { schedule: '0 7 29 2 *', timezone: 'Europe/Berlin', overlap: 'allow', input: { team: 'sales' } },
      { webhook: 'github', secretEnv: 'HOOK_SECRET', if: 'body.action == "opened"' },
    ],
    limit: { runs: 1, key: '{{ input.team }}' },
    nodes: { send: step('echo', { approve: true }) },
  },
});
const visit = useVisitors();

test('a schedule is paused and run now, its run waits for its turn, and a refused webhook shows', async () => {
  const { served } = stage;
  await served.startRun('report', { team: 'sales' });
  for (const _ of [1, 2, 3]) await fetch(`${served.url}/hooks/default/report`, { method: 'POST', body: '{}' });
  const page = await visit(served, '/');
  const main = page.getByRole('main');
  await shows(main, /The trigger github of report is failing/);
  await page.getByRole('link', { name: 'Workflow', exact: true }).click();

  const [schedule, webhook] = ['schedule', 'github'].map((name) => page.getByRole('listitem', { name, exact: true }));
  await shows(webhook, /hooks\/default\/report.*HOOK_SECRET is not set.*Refused 3 times/);
  await shows(schedule, /Next \w+,? 29 Feb.* 07:00/);
  await schedule.getByRole('button', { name: 'Pause' }).click();
  await shows(schedule, /Paused by admin/);
  await schedule.getByRole('button', { name: 'Run now' }).click();
  await shows(main, /It waits for its turn, behind 1 run\. The limit is 1 unfinished run with the key sales/);
  await page.goBack();
  await schedule.getByRole('button', { name: 'Resume' }).click();
  await shows(schedule, /Next .* Last Started .* by admin/);
});
