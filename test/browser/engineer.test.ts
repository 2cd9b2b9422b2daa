import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { step, useStage } from './support/stage.ts';
import { counts, shows, useVisitors } from './support/visitors.ts';

const HTML = '<img src=x onerror="document.title=1"><script>document.title=2</script><b>bold</b>';
const pages = Array.from({ length: 4 }, (_, index) => `Page ${index}. ${'word '.repeat(60)}`);
const fanOut = Array.from({ length: 300 }, (_, index) => `part_${index}`);

const stage = useStage(
  {
    digest: {
      nodes: { summarise: { llm: { prompt: 'Summarise {{ with.pages }}' }, with: { pages }, split: 'pages' } },
    },
    failover: { nodes: { reply: { llm: { prompt: 'Fail over', models: ['spare/two', 'main/one'] } } } },
    markup: {
      nodes: { write: { llm: { prompt: 'Write markup' } }, refused: { needs: 'write', llm: { prompt: 'Refuse' } } },
    },
    wide: {
      nodes: {
        ...Object.fromEntries(fanOut.map((id) => [id, step('echo', { idempotent: true })])),
        gather: step('echo', { needs: fanOut }),
      },
    },
  },
  {
    script: ({ provider, prompt }) => {
      if (provider === 'spare') return { fault: 'server-error' };
      if (prompt.includes('Refuse')) return { raw: { status: 400, body: { error: { message: HTML } } } };
      return prompt.includes('markup') ? HTML : { json: ['A summary'], fault: 'overflow', aboveLength: 1000 };
    },
  },
);
const visit = useVisitors();

const run = async (workflow: string) =>
  (await stage.served.reach(await stage.served.startRun(workflow), 'COMPLETED')).id;

let repaired: Promise<string>;
/** The log that several tests read: a failover, and then a split, whose run's id this gives. */
const repairs = () => (repaired ??= run('failover').then(() => run('digest')));

test('why a run changed shape, and what that cost, is one click from the start page', async () => {
  await repairs();
  const page = await visit(stage.served, '/');
  await page
    .getByRole('region', { name: 'Latest repairs' })
    .getByRole('button', { name: /^Split/ })
    .click();
  await shows(
    page.getByRole('dialog'),
    /Helped.*Actual cost [\d.]+× · \$0\.\d+.*Context overflow.*The node is too big/,
  );
});

test('the mutation log is filtered through the address, and a row opens to its graph diff', async () => {
  await repairs();
  const page = await visit(stage.served, '/mutations/');
  const rows = page.getByRole('list', { name: 'Mutations' }).getByRole('listitem');
  await shows(rows, /Split.*Model failover/);
  await page.getByRole('button', { name: 'Type' }).click();
  await page.getByRole('menuitemcheckbox', { name: 'Split' }).click();
  await page.keyboard.press('Escape');
  await counts(rows, 1);
  await rows.getByRole('button').click();
  await page.reload();

  const diff = page.getByRole('figure', { name: 'Graph diff' });
  await shows(
    diff.locator('figcaption'),
    /Adds summarise:\S+ and summarise:\S+ summarise now needs .* joins its parts/,
  );
  expect(
    await diff
      .getByRole('img', { name: /^Before/ })
      .locator('rect')
      .count(),
  ).toBe(1);
  expect(
    await diff
      .getByRole('img', { name: /^After/ })
      .locator('rect')
      .count(),
  ).toBe(3);
  await page.keyboard.press('Escape');
  await counts(rows, 1);
});

test('a run shows each version of its graph, its attempts over time, and a log that can be verified and saved', async () => {
  const page = await visit(stage.served, `/run/?id=${await repairs()}`);
  const boxes = page.locator('.react-flow__node');
  await counts(boxes, 3);
  await counts(boxes.filter({ hasText: 'Added' }), 2);
  await page.getByRole('slider').press('Home');
  await counts(boxes, 1);
  await boxes.getByRole('button').click();
  await shows(page.getByRole('list', { name: 'Attempts' }), /Context overflow.*main\/one Simulated/);

  await page.getByRole('tab', { name: 'Timeline' }).click();
  await counts(page.getByRole('list', { name: 'Timeline' }).getByRole('listitem'), 3);

  await page.getByRole('tab', { name: 'Events' }).click();
  await shows(page.getByRole('main'), /The hash chain is intact.*Run started/);
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: 'Download' }).click(),
  ]);
  const events = readFileSync(await download.path(), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
  expect(events.at(-1).type).toBe('RunFinished');
});

test('a wide fan-out is folded, its nodes can be found, and the end of its log is reached without the middle', async () => {
  const page = await visit(stage.served, `/run/?id=${await run('wide')}`);
  await counts(page.locator('.react-flow__node'), 2);
  await page.getByRole('button', { name: /300 of 300 done/ }).click();
  await page.getByRole('searchbox', { name: 'Find a node' }).fill('_271');
  await page.getByRole('button', { name: /part_271/ }).click();
  await page.getByRole('button', { name: 'Flag as wrong' }).click();
  await page.getByLabel('What is wrong').fill('It counted twice');
  await page.keyboard.press('Enter');
  await shows(page.getByRole('main'), /It counted twice.*Open in the inbox/);

  await page.getByRole('tab', { name: 'Events' }).click();
  const log = page.getByRole('list', { name: 'Events' });
  await log.locator('..').press('End');
  await shows(log, 'Run finished');
  expect(await log.getByRole('listitem').count()).toBeLessThan(60);
});

test("HTML in a model's output or a provider's error is shown as text", async () => {
  const { id, path } = await stage.pause('markup');
  const page = await visit(stage.served, path);
  for (const address of [
    path,
    `/run/?id=${id}&node=write`,
    `/run/?id=${id}&node=refused`,
    `/run/?id=${id}&tab=events`,
  ]) {
    await page.goto(address);
    await shows(page.getByRole('main'), '<img src=x onerror="document.title=1">');
    expect(await page.locator('main :is(img, script, b)').count()).toBe(0);
    expect(await page.title()).toMatch(/Reweave/);
  }
});

test("an API client's author runs a query and a subscription on one page, already signed in", async () => {
  const page = await visit(stage.served, '/explorer/');
  const response = page.locator('.graphiql-response-pane');
  const execute = page.getByRole('button', { name: /^(Run|Execute)/ });
  await shows(page.locator('.graphiql-query-editor'), 'LatestRuns');
  await execute.click();
  await shows(response, /"totalCount": \d+/);

  await page.getByRole('button', { name: 'WatchRuns', exact: true }).click();
  await shows(page.locator('.graphiql-query-editor'), 'runChanged');
  await execute.click();
  // Nothing shows that the subscription has taken hold, so runs are started until it has.
  await expect
    .poll(async () => (await run('failover')) && (await response.innerText()).replace(/\s+/g, ' '), { interval: 500 })
    .toMatch(/"runChanged".*"workflow": "failover"/);
});
