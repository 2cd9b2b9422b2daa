import { expect, test } from 'vitest';
import { failing, step, useStage } from './support/stage.ts';
import { shows, useVisitors } from './support/visitors.ts';

const billing = (rate) => ({
  title: 'Order {{ input.n }}',
  output: { total: '{{ needs.price }}', currency: 'EUR' },
  nodes: {
    price: step('echo', { with: { value: `{{ input.n | times: ${rate} | at_most: 20 }}` }, idempotent: true }),
    book: step('note', { needs: 'price', with: { amount: '{{ needs.price }}' }, undo: step('note') }),
    mail: step('echo', { needs: 'book' }),
  },
});
const stage = useStage({ billing: billing(2), ...failing('import') });
const visit = useVisitors();

test('an edit is backtested, and the wrong outputs are recalled and redone on it', async () => {
  const { served, project } = stage;
  const ids = [];
  for (const n of [1, 50]) ids.push((await served.reach(await served.startRun('billing', { n }), 'COMPLETED')).id);
  project.workflow('billing', billing(3));
  const programs = async () =>
    (await served.ask('{ e: backtestEstimate(workflow: "billing") { programs } }')).e.programs;
  await expect.poll(programs).toEqual(['./steps.mjs#echo']);

  const page = await visit(served, '/workflows/?name=billing');
  const dialog = page.getByRole('dialog');
  await page.getByRole('button', { name: 'Run a backtest' }).click();
  await shows(dialog, /Estimated cost.*steps\.mjs#echo/);
  await dialog.getByRole('button', { name: 'Try 2 runs' }).click();
  const backtest = page.getByRole('region', { name: 'Backtest' });
  await shows(backtest, /2 runs: 1 the same, 1 changed, 0 failed.*Order 1.*"total": 2.*"total": 3.*written by book/);

  await page.getByRole('button', { name: 'Recall outputs' }).click();
  await dialog.getByLabel('Wrong since').fill('2020-01-01T00:00');
  await shows(dialog, /2 outputs in 2 runs.*book can be undone.*mail cannot be undone/);
  await dialog.getByLabel('What is wrong with them?').fill('The rate is 3');
  await dialog.getByRole('button', { name: 'Flag 2 outputs' }).click();
  await shows(page.getByRole('region', { name: 'Recalls' }), /The rate is 3.*Still flagged: 2 outputs/);

  const { recalls } = await served.ask('{ recalls(workflow: "billing") { id } }');
  await page.goto(`/inbox/?incident=${recalls[0].id}`);
  await page.getByRole('button', { name: 'Undo and redo all' }).click();
  await dialog.getByRole('button', { name: 'Undo and redo' }).click();
  await shows(page.getByRole('region', { name: 'Part of a recall' }), /2 of 2 runs put right/);
  expect((await served.run(ids[0])).output.total).toBe(3);
});

test('a paused run takes its new definition, and is then run again from that node', async () => {
  const { id, path } = await stage.pause('import');
  const mended = (value) => failing('import', step('echo', { with: { value } })).import;
  stage.project.workflow('import', mended('new'));
  await expect.poll(async () => (await stage.served.run(id)).escalations[0].summary).toMatch(/file has changed/);
  const page = await visit(stage.served, path);
  await page.getByRole('listitem').filter({ hasText: 'with its new definition' }).getByRole('button').first().click();
  await page.getByRole('dialog').locator('[type=submit]').click();
  expect((await stage.served.reach(id, 'COMPLETED')).output).toEqual({ upload: 'new' });

  stage.project.workflow('import', mended('newer'));
  await page.goto(`/run/?id=${id}&node=upload`);
  await page.getByRole('button', { name: 'Run again from here' }).click();
  await shows(page.getByRole('dialog'), /Reused.*reserve.*Runs again.*upload.*Edited since/);
  await page.getByRole('button', { name: 'Run again', exact: true }).click();
  await page.waitForURL((url) => url.searchParams.get('id') !== id);
  const again = await stage.served.reach(new URL(page.url()).searchParams.get('id'), 'COMPLETED');
  expect([again.output, stage.effectsOf(again.id)]).toEqual([{ upload: 'newer' }, []]);
});
