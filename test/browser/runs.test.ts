import { expect, onTestFinished, test } from 'vitest';
import { createRuntime } from '../../apps/cli/src/library.ts';
import { failing, step, useStage } from './support/stage.ts';
import { counts, shows, useVisitors } from './support/visitors.ts';

const order = {
  type: 'object',
  required: ['order'],
  properties: { order: { type: 'string' }, discount: { type: 'number' } },
};
const held = { nodes: { pay: step('echo', { approve: true }) } };

const stage = useStage({
  order: { title: 'Order {{ input.order }}', input: order, nodes: { charge: step('note') } },
  held,
  watched: held,
  retired: { nodes: { only: step('echo') } },
  bulk: { nodes: { only: step('echo') } },
  ...failing('lossy', { optional: true, default: null }),
});
const visit = useVisitors();

const complete = async (workflow: string, input?: object) =>
  (await stage.served.reach(await stage.served.startRun(workflow, input), 'COMPLETED')).id;
const rowsOf = (page) => page.getByRole('table', { name: 'Runs' }).locator('tbody tr');
const inputsOf = async (search: string) =>
  (
    await stage.served.ask('query($search: String) { runs(filter: { search: $search }) { nodes { input } } }', {
      search,
    })
  ).runs.nodes.map(({ input }) => input);

test('a run is found by a value of its input, its short id, a span of time or a removed workflow', async () => {
  const [id] = await Promise.all([complete('order', { order: 'AB-1042' }), complete('order', { order: 'CD-7' })]);
  await complete('retired');
  stage.project.write('workflows/retired.yaml', 'nodes: [');
  const page = await visit(stage.served, '/runs/');
  const search = page.getByRole('searchbox', { name: 'Search runs' });
  for (const text of ['ab-10', `…${id.slice(-7)}`]) {
    await search.fill(text);
    await page.waitForURL((url) => url.searchParams.get('search') === text);
    await counts(rowsOf(page), 1);
    await shows(rowsOf(page), 'Order AB-1042');
  }
  await page.getByRole('button', { name: 'Clear filters' }).click();
  await expect.poll(() => search.inputValue()).toBe('');

  await page.getByRole('button', { name: 'Workflow', exact: true }).click();
  await page.getByRole('menuitemcheckbox', { name: 'retired' }).click();
  await shows(rowsOf(page), /^ ?Completed retired [^C]*$/);
  await page.getByRole('button', { name: 'Choose a span of time' }).click();
  await page.getByLabel('To', { exact: true }).fill('2020-03-04T05:06');
  await page.getByRole('button', { name: 'Apply' }).click();
  await shows(page.getByRole('main'), /Before Mar 4, 05:06.*No runs match/);
});

test('pressing Start again after a lost reply makes one run, without the untouched fields', async () => {
  const page = await visit(stage.served, '/runs/?start=order', { expected: /ERR_FAILED/ });
  let toLose = 2;
  await page.route('**/graphql', async (route) => {
    if (!route.request().postData()?.includes('startRun') || toLose-- <= 0) return route.continue();
    await route.fetch();
    await route.abort();
  });
  const start = async (text: string) => {
    await page.getByRole('textbox', { name: /^order/i }).fill(text);
    await page.getByRole('button', { name: 'Start', exact: true }).click();
  };
  await start('LOST-1');
  await shows(page.getByRole('alert'), 'No reply came');
  toLose = 0;
  await start('LOST-1');
  await shows(page.getByRole('heading', { level: 1 }), 'Order LOST-1');
  expect(await inputsOf('LOST-')).toEqual([{ order: 'LOST-1' }]);

  toLose = 1;
  await page.goto('/runs/?start=order');
  await start('EDIT-1');
  await shows(page.getByRole('alert'), 'No reply came');
  await start('EDIT-2');
  await shows(page.getByRole('alert'), 'Your earlier Start did go through');
  expect(await inputsOf('EDIT-')).toEqual([{ order: 'EDIT-1' }]);
});

test('a link that starts a removed workflow picks no other', async () => {
  const page = await visit(stage.served, '/runs/?start=gone');
  await shows(page.getByRole('dialog'), 'gone cannot be started');
  expect(await page.getByRole('button', { name: 'Start', exact: true }).isDisabled()).toBe(true);
});

test('a cancel applies to the runs that were selected or shown, and to no later one', async () => {
  const [first, second, third] = [await stage.pause('held'), await stage.pause('held'), await stage.pause('held')];
  const page = await visit(stage.served, '/runs/?workflow=held&status=PAUSED');
  await page.getByRole('checkbox', { name: first.id.slice(-7) }).check();
  await page.getByRole('button', { name: 'Cancel 1 selected run' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Cancel 1 run' }).click();
  await stage.served.reach(first.id, 'CANCELLED');

  await page.getByRole('button', { name: 'Cancel 2 runs' }).click();
  await counts(page.getByRole('list', { name: 'Runs to cancel' }).getByRole('listitem'), 2);
  const late = await stage.pause('held');
  await page.getByRole('dialog').getByRole('button', { name: 'Cancel 2 runs' }).click();
  for (const { id } of [second, third]) await stage.served.reach(id, 'CANCELLED');
  expect((await stage.served.run(late.id)).status).toBe('PAUSED');
});

test('a row that leaves the filter under the pointer stays in place, and says what became of it', async () => {
  const { id } = await stage.pause('watched');
  const page = await visit(stage.served, '/runs/?workflow=watched&status=PAUSED');
  await shows(page.getByRole('main'), 'Cancel 1 run');
  await rowsOf(page).hover();
  await stage.served.resolve({ id: (await stage.served.run(id)).escalations[0].id, action: 'APPROVE' });
  await shows(rowsOf(page), /^ ?Completed watched/);
  await page.mouse.move(0, 0);
  await shows(page.getByRole('main'), 'No runs match');
});

test('a degraded run says so in the list and on its page, and not that it was healed', async () => {
  await complete('lossy');
  const page = await visit(stage.served, '/runs/?degraded=yes');
  await shows(rowsOf(page), /^ ?Completed lossy Degraded …/);
  await rowsOf(page).getByRole('link').click();
  await shows(page.getByRole('main'), /lossy Completed Degraded .*upload.* Graph/);
});

test('Back and the link to the list both keep its filters and its scroll position', async () => {
  await Promise.all(Array.from({ length: 14 }, () => complete('bulk')));
  const page = await visit(stage.served, '/runs/?workflow=bulk', { viewport: { width: 1280, height: 500 } });
  await counts(rowsOf(page), 14);
  const last = rowsOf(page).last();
  await last.scrollIntoViewIfNeeded();
  const { y } = await last.boundingBox();
  const crumb = page.getByRole('main').getByRole('link', { name: 'Runs' });
  for (const goBack of [() => page.goBack(), () => crumb.click()]) {
    await last.getByRole('link').click();
    await crumb.waitFor();
    await goBack();
    await counts(rowsOf(page), 14);
    expect(page.url()).toContain('workflow=bulk');
    await expect.poll(async () => (await last.boundingBox()).y).toBe(y);
  }
});

test('a run says that it waits for its program, until that is back', async () => {
  const shop = { name: 'shop', nodes: { charge: { call: () => 'charged', approve: true } } };
  const { directory } = stage.project;
  const program = await createRuntime({ directory });
  const { id, escalations } = await program.runs.wait(await program.runs.start(shop));
  await program.close();
  await stage.served.resolve({ id: escalations[0].id, action: 'APPROVE' });
  const read = () => stage.served.ask('query($id: ID!) { run(id: $id) { awaitsProgram } }', { id });
  await expect.poll(read).toEqual({ run: { awaitsProgram: true } });
  const page = await visit(stage.served, `/run/?id=${id}`);
  await shows(page.getByRole('main'), /Stalled.*a program that lists shop/);

  onTestFinished((await createRuntime({ directory, workflows: [shop] })).close);
  await shows(page.getByRole('status', { name: 'State of the run' }), 'Completed');
  await counts(page.getByText('functions of a program'), 0);
});
