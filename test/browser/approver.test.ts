import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { failing, step, useStage } from './support/stage.ts';
import { counts, shows, useVisitors } from './support/visitors.ts';

const spare = { skills: { mirror: step('echo', { idempotent: true }) } };
const ask = (needs?: string) => ({ needs, llm: { prompt: 'Say something.' } });

const stage = useStage(
  {
    ...failing('retried'),
    ...failing('patched', {}, spare),
    ...failing('suggested', { alternatives: ['mirror'] }, { ...spare, repair: 'suggest' }),
    ...failing('supplied', { schema: { type: 'object', required: ['url'], properties: { url: { type: 'string' } } } }),
    ...failing('skipped', { optional: true, default: 'nothing' }, { repair: 'off' }),
    ...failing('aborted'),
    ...failing('shared'),
    ...failing('contested'),
    approved: {
      nodes: { announce: { run: [process.execPath, '-p', '"release {{ input.version }}"'], approve: true } },
    },
    worded: {
      nodes: {
        sure: { ask: 'Run `pwd` now?', schema: { type: 'boolean' } },
        send: {
          needs: ['sure'],
          with: { body: 'one\r\ntwo' },
          run: ['node', '-p', 'JSON.stringify(JSON.parse(fs.readFileSync(0)).with)'],
          approve: { edit: ['body'] },
        },
      },
    },
    costly: { budget: { tokens: 500 }, nodes: { first: ask(), second: ask('first') } },
  },
  { script: () => ({ usage: { input: 400, output: 200 } }) },
);
const visit = useVisitors();

const incident = (page: Page) => page.getByRole('article', { name: 'Incident' });
const choose = (page: Page, name: string) => incident(page).getByRole('button', { name, exact: true }).first().click();
const submit = (page: Page) => page.getByRole('dialog').locator('[type=submit]');

async function openIncident(workflow: string, options = {}) {
  const { id, path } = await stage.pause(workflow, { version: '1.2' });
  return { id, page: await visit(stage.served, path, options) };
}

test('a run that fails reaches the inbox live, is retried from there, and is seen to complete', async () => {
  const inbox = await visit(stage.served, '/inbox/');
  await shows(inbox.getByRole('main'), 'Nothing needs a person');
  const runs = await visit(stage.served, '/runs/');
  await runs.getByRole('button', { name: 'Start a run' }).click();
  const [workflow, input] = ['Workflow', 'Input'].map((name) =>
    runs.getByRole('dialog').getByLabel(name, { exact: true }),
  );
  await workflow.selectOption('retried');
  await input.fill('{"kept": 1}');
  for (const name of ['patched', 'retried']) await workflow.selectOption(name);
  expect(await input.inputValue()).toBe('{"kept": 1}');
  await submit(runs).click();
  await shows(runs.getByRole('status', { name: 'State of the run' }), 'Paused');
  await shows(runs.getByRole('button', { name: /upload/ }).first(), 'Root cause');

  await shows(incident(inbox).getByRole('heading', { level: 2 }), 'The retried service refused the upload');
  await shows(inbox.getByRole('list', { name: 'Ladder' }), /Fix the node.*Diagnose structure.*Find an alternative/);
  stage.mend('retried');
  await choose(inbox, 'Retry');
  await inbox.getByLabel('Note').fill('The service is back');
  await submit(inbox).click();

  await shows(runs.getByRole('status', { name: 'State of the run' }), 'Completed');
  await shows(incident(inbox), /Retried by admin-\d+.*The service is back/);
});

test('an approval shows the exact action, and takes two taps on a phone', async () => {
  const { id, page } = await openIncident('approved', { viewport: { width: 390, height: 844 }, hasTouch: true });
  await shows(incident(page), 'release 1.2');
  const approve = incident(page).getByRole('button', { name: 'Approve' });
  expect((await approve.boundingBox()).y).toBeLessThan(844 - 36);
  await approve.tap();
  await submit(page).tap();
  expect((await stage.served.reach(id, 'COMPLETED')).output).toEqual({ announce: 'release 1.2' });
});

test('a question is shown as it was asked, and an edited text keeps its line ends', async () => {
  const { id, page } = await openIncident('worded');
  await shows(incident(page).getByRole('heading', { level: 2 }), 'Run `pwd` now?');
  await shows(page.getByRole('link', { name: 'Run `pwd` now?' }), 'Run `pwd` now?');
  const open = async () => (await stage.served.reach(id, 'PAUSED')).escalations.at(-1);
  await stage.served.resolve({ id: (await open()).id, action: 'PROVIDE_OUTPUT', output: true });
  await expect.poll(async () => (await open()).nodeId).toBe('send');
  await page.goto(new URL(`/inbox/?escalation=${(await open()).id}`, page.url()).href);
  await choose(page, 'Approve');
  await page.getByRole('dialog').getByLabel('body').fill('one\nthree');
  await submit(page).click();
  expect((await stage.served.reach(id, 'COMPLETED')).output).toEqual({ send: { body: 'one\r\nthree' } });
});

test('a recommendation shows its graph diff, and applies with one button', async () => {
  const { id, page } = await openIncident('suggested');
  const best = page.getByRole('list', { name: 'Recommendations' }).getByRole('listitem').first();
  await shows(best.getByRole('figure'), 'upload uses the skill mirror');
  await best.getByRole('button').click();
  await submit(page).click();
  expect((await stage.served.reach(id, 'COMPLETED')).output).toEqual({ upload: 'done' });
});

test('a patch is checked by the guards and previewed as it is typed, and can be remembered and revoked', async () => {
  const { id, page } = await openIncident('patched');
  await choose(page, 'Write a patch');
  await page.getByRole('button', { name: 'Use a skill' }).click();
  await shows(page.getByRole('dialog').locator('[aria-live]'), 'name-of-a-skill');
  expect(await submit(page).isDisabled()).toBe(true);

  const editor = page.getByRole('textbox', { name: 'Patch' });
  await editor.fill((await editor.inputValue()).replace('name-of-a-skill', 'mirror'));
  await shows(page.getByRole('dialog').getByRole('figure'), 'upload uses the skill mirror');
  await page.getByLabel('Remember this fix').check();
  await submit(page).click();
  await stage.served.reach(id, 'COMPLETED');
  await stage.served.reach(await stage.served.startRun('patched'), 'COMPLETED');

  await page.goto('/mutations/?tab=fixes');
  await page.getByRole('button', { name: 'Revoke' }).click();
  await submit(page).click();
  await shows(page.getByRole('main'), /Revoked by admin/);
});

test('a supplied output is checked against the schema as it is typed', async () => {
  const { id, page } = await openIncident('supplied');
  await choose(page, 'Supply output');
  const editor = page.getByRole('textbox', { name: 'Output' });
  const verdict = page.getByRole('dialog').locator('[aria-live]');
  await editor.fill('{ "url": ');
  await shows(verdict, 'not JSON');
  await editor.fill('{ "url": 7 }');
  await shows(verdict, /url.*string/);
  expect(await submit(page).isDisabled()).toBe(true);
  await editor.fill('{ "url": "by hand" }');
  await shows(verdict, 'It fits the schema');
  await submit(page).click();
  expect((await stage.served.reach(id, 'COMPLETED')).output).toEqual({ upload: { url: 'by hand' } });
});

test('an optional node can be skipped', async () => {
  const { id, page } = await openIncident('skipped');
  await choose(page, 'Skip node');
  await submit(page).click();
  expect((await stage.served.reach(id, 'COMPLETED')).output).toEqual({ upload: 'nothing' });
});

test('a budget can be raised', async () => {
  const { id, page } = await openIncident('costly');
  await choose(page, 'Raise budget');
  await page.getByRole('dialog').getByLabel('Tokens').fill('5000');
  await submit(page).click();
  await stage.served.reach(id, 'COMPLETED');
  await page.goto(`/run/?id=${id}`);
  await shows(page.getByRole('main'), '1,200 of 5,000');
});

test('an abort says first what it will undo', async () => {
  const { id, page } = await openIncident('aborted');
  await choose(page, 'Abort run');
  await shows(page.getByRole('dialog'), /reserve.*Can be undone/);
  await submit(page).click();
  await stage.served.reach(id, 'FAILED');
  expect(stage.effectsOf(id)).toEqual(['do reserve', 'undo reserve']);
});

test('runs with one cause are one row, and one decision settles them all', async () => {
  const others = [await stage.pause('shared'), await stage.pause('shared')];
  const { id, page } = await openIncident('shared');
  const rows = page.getByRole('list', { name: 'Incidents' }).getByRole('listitem').filter({ hasText: 'shared' });
  await shows(rows, '3 runs');
  await counts(rows, 1);
  await choose(page, 'Take it');
  await shows(rows, /admin-\d+/);
  stage.mend('shared');
  await choose(page, 'Retry');
  await shows(page.getByRole('dialog'), 'Side effects that would go again are shown for one run only');
  await page.getByRole('button', { name: 'Retry for all 3' }).click();
  for (const run of [...others, { id }]) await stage.served.reach(run.id, 'COMPLETED');
});

test('when two people decide at once, the first wins and the second is told who', async () => {
  const { id, page: first } = await openIncident('contested');
  const second = await visit(stage.served, first.url(), { token: await stage.project.token('operator') });
  // The second decision is held on its way, so that both are made while the escalation is still open.
  const held = new Promise((resolve) =>
    second.route('/graphql', (route) =>
      route.request().postData().includes('resolveEscalation') ? resolve(route) : route.continue(),
    ),
  );
  await choose(second, 'Abort run');
  await submit(second).click();
  const late = await held;
  stage.mend('contested');
  await choose(first, 'Retry');
  await submit(first).click();
  await stage.served.reach(id, 'COMPLETED');
  await late.continue();

  await shows(second.getByRole('dialog').getByRole('alert'), /Retried by admin-\d+/);
  expect(await submit(second).isDisabled()).toBe(true);
  expect(stage.effectsOf(id)).toEqual(['do reserve']);
});
