import { rmSync } from 'node:fs';
import type { Locator } from 'playwright-core';
import { expect, test } from 'vitest';
import { failing, step, useStage } from './support/stage.ts';
import { counts, shows, useVisitors } from './support/visitors.ts';

const stage = useStage(
  {
    digest: {
      description: 'Sums up the day.',
      input: { type: 'object', properties: { topic: { type: 'string' } } },
      nodes: {
        fetch: step('echo'),
        write: { needs: 'fetch', llm: { prompt: '{{ input.topic }}', models: ['main/one', 'spare/two'] } },
        mail: step('note', { needs: 'write', undo: step('note') }),
      },
    },
    unpriced: { nodes: { reply: { llm: { prompt: 'Hello', models: ['spare/free'] } } } },
    ...failing('extras', { optional: true, default: null }),
  },
  {
    settings: { breaker: { threshold: 100 } },
    script: ({ provider, prompt }) => {
      if (provider === 'main' && prompt === 'busy') return { fault: 'overload' };
      if (provider === 'main' && prompt === 'wait') return { fault: 'rate-limit', waitMs: 600_000 };
      // A dollar and a half.
      return { usage: { input: 0, output: 100_000 } };
    },
  },
);
const visit = useVisitors();

const complete = async (workflow, input = { topic: 'news' }) =>
  stage.served.reach(await stage.served.startRun(workflow, input), 'COMPLETED');

// The tests share one server, and each counts the runs of those before it.
const rowOf = (table: Locator, name: string) => table.getByRole('row').filter({ hasText: name });

test('the most repaired step is ranked first, and its count opens just those repairs', async () => {
  await Promise.all([complete('digest', { topic: 'busy' }), complete('digest', { topic: 'busy' }), complete('extras')]);
  const page = await visit(stage.served, '/');
  await page.getByRole('link', { name: 'Most repaired' }).click();
  const steps = page.getByRole('table', { name: 'By node' });
  await shows(rowOf(steps, 'write'), /write digest 2 4 2 2 100% .*\$3\.00/);
  await shows(rowOf(page.getByRole('table', { name: 'By model' }), 'main/one'), /Simulated 2 2 2 2 /);
  const repairs = (await steps.getByRole('link', { name: /repairs?$/ }).allInnerTexts()).map(Number);
  expect([repairs.length, repairs]).toEqual([2, repairs.toSorted((a, b) => b - a)]);

  await rowOf(steps, 'write').getByRole('link', { name: '2 repairs' }).click();
  const rows = page.getByRole('list', { name: 'Mutations' }).getByRole('listitem');
  await counts(rows, 2);
  await page.getByRole('button', { name: 'Clear filters' }).click();
  await page.getByRole('button', { name: 'Step', exact: true }).click();
  await page.getByRole('menuitemcheckbox', { name: 'upload' }).click();
  await counts(rows.filter({ hasText: 'digest' }), 0);
  await shows(rows, 'extras');
  await page.goto('/mutations/?model=main/one');
  await counts(rows.filter({ hasText: 'digest' }), 2);
  await counts(rows, 2);
});

test("a workflow's page has its graph and its costs, and starts a run", async () => {
  const page = await visit(stage.served, '/workflows/');
  await shows(rowOf(page.getByRole('table'), 'digest'), 'Sums up the day. 2 2 0 0 $3.00');
  await page.getByRole('link', { name: 'digest' }).click();
  const nodes = page.getByRole('table', { name: 'By node' });
  await shows(nodes, /write 2 4 2 2 .*\$3\.00 fetch 2 2 0 0 .* mail /);
  await shows(rowOf(page.getByRole('table', { name: 'By model' }), 'spare/two'), '$3.00');
  await page.getByRole('region', { name: 'Graph' }).getByText('mail', { exact: true }).click();
  await counts(nodes.getByRole('row'), 2);

  await page.getByRole('button', { name: 'Start a run' }).click();
  await page.getByRole('dialog').getByRole('textbox', { name: /topic/i }).fill('news');
  await page.getByRole('dialog').getByRole('button', { name: 'Start', exact: true }).click();
  await page.waitForURL(/\/run\/\?id=/);
  await stage.served.reach(new URL(page.url()).searchParams.get('id'), 'COMPLETED');

  const viewer = await visit(stage.served, '/workflows/?name=digest', { token: await stage.project.token('viewer') });
  await shows(viewer.getByRole('table', { name: 'By node' }), 'write 3 ');
  await counts(viewer.getByRole('button', { name: 'Start a run' }), 0);
});

test('each figure of the overview equals its list, after an undo and a retry of finished runs', async () => {
  const { served } = stage;
  const [undone, flagged] = [await complete('digest'), await complete('digest')];
  await served.ask('mutation($id: ID!) { compensateRun(id: $id) { id } }', { id: undone.id });
  await served.ask('mutation($id: ID!) { flagOutput(runId: $id, nodeId: "write", reason: "Stale") { id } }', {
    id: flagged.id,
  });
  await served.resolve({ id: (await served.run(flagged.id)).escalations.at(-1).id, action: 'RETRY' });
  await Promise.all([served.reach(undone.id, 'CANCELLED'), served.reach(flagged.id, 'COMPLETED')]);

  const page = await visit(served, '/');
  const main = page.getByRole('main');
  await shows(main, 'Spend $9.00');
  const legend = page.getByRole('region', { name: 'Runs by outcome' }).getByRole('link');
  await shows(legend, '5 completed 2 of them healed 1 degraded 0 unfinished 0 failed 1 cancelled');
  const links = await legend.evaluateAll((all) =>
    all.map((link) => [Number.parseInt(link.textContent, 10), link.href]),
  );
  for (const [count, address] of links) {
    await page.goto(address);
    await shows(main, count === 0 ? 'No runs match' : new RegExp(` ${count} runs?\\b`));
  }
  await complete('unpriced');
  await page.goto('/');
  await shows(main, 'Spend $9.00 or more 1 run used a model with no price');
});

test.each(['Pacific/Kiritimati', 'Pacific/Pago_Pago'])("in %s, today's runs are under today", async (timezoneId) => {
  const page = await visit(stage.served, '/?period=MONTH', { timezoneId });
  const chart = page.getByRole('region', { name: 'Runs by outcome' });
  await chart.locator('.recharts-bar-rectangle path').first().hover();
  const { runs } = await stage.served.ask('{ runs { nodes { startedAt } } }');
  const format = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric', timeZone: timezoneId });
  await shows(chart, `From ${format.format(new Date(runs.nodes.at(-1).startedAt))}, 00:00`);
});

test('a broken file and a removed workflow are told apart', async () => {
  stage.project.workflow('digest', 'nodes: { fetch: { cal: ./steps.mjs } }');
  rmSync(stage.project.path('workflows/extras.yaml'));
  await expect
    .poll(async () => await stage.served.ask('{ workflows { name } workflowErrors { file } }'))
    .toMatchObject({ workflows: { length: 2 }, workflowErrors: { length: 1 } });
  const page = await visit(stage.served, '/workflows/');
  const main = page.getByRole('main');
  await shows(main, /workflows\/digest\.yaml does not load\. Its last valid version stays in use.*extras No file/);
  expect(await main.innerText()).not.toContain(stage.project.directory);
  await page.getByRole('link', { name: 'extras' }).click();
  await shows(main, /its file has been removed.*upload/);
  await counts(page.getByRole('button', { name: 'Start a run' }), 0);
});

test("the overview tells of a provider's stated wait", async () => {
  const page = await visit(stage.served, '/');
  const breakers = page.getByRole('region', { name: 'Open breakers' });
  await shows(breakers, 'Every route is taking traffic');
  await complete('digest', { topic: 'wait' });
  await shows(breakers, /Waiting It asked for a wait, which ends in \d+m/);
});
