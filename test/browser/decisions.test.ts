import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { failing, step, useStage } from './support/stage.ts';
import { counts, shows, useVisitors } from './support/visitors.ts';

const LONG = '1234567890123456789';
const tagged = (kind: string, properties: object) => ({
  type: 'object',
  required: ['kind', ...Object.keys(properties)],
  properties: { kind: { const: kind }, ...properties },
});
const PAYMENT = {
  $ref: '#/$defs/payment',
  $defs: {
    payment: {
      type: 'object',
      required: ['id', 'method'],
      properties: {
        id: { type: 'integer', description: 'The payment, as the bank numbers it.' },
        fee: { type: 'number' },
        urgent: { type: 'boolean', default: true },
        memo: { anyOf: [{ type: 'string' }, { type: 'null' }], default: null },
        tags: { type: 'array', items: { type: 'string' } },
        extra: { type: 'object' },
        method: { oneOf: [{ $ref: '#/$defs/card' }, { $ref: '#/$defs/bank' }] },
      },
    },
    card: tagged('card', { last4: { type: 'string' } }),
    bank: tagged('bank', { iban: { type: 'string' } }),
  },
};
const ask = (needs?: string) => ({ needs, llm: { prompt: 'Say something.' } });
const mirror = { skills: { mirror: step('echo', { idempotent: true, description: 'Uploads to the spare site' }) } };
const irreversible = failing('charged');
irreversible.charged.nodes.reserve = step('note');

const stage = useStage(
  {
    ...failing('paid', { schema: PAYMENT }),
    ...failing('either', { schema: { oneOf: [{ type: 'integer' }, { type: 'array', items: { type: 'integer' } }] } }),
    ...failing('grouped'),
    ...failing('suggested', { optional: true }, { repair: 'suggest' }),
    ...failing('unhealed', { optional: true }, { repair: 'off' }),
    ...failing('early'),
    ...failing('dropped'),
    ...irreversible,
    approved: {
      title: 'Invoice {{ input.invoice }}',
      nodes: { pay: step('note', { approve: true, description: 'Pays the supplier', with: { to: { iban: 'DE02' } } }) },
    },
    costly: { budget: { tokens: 500, usd: 10 }, nodes: { first: ask(), second: ask('first') } },
    worded: { ...mirror, nodes: { write: { llm: { prompt: 'Refuse this.' } } } },
    asked: { nodes: { write: { llm: { prompt: 'Say something.', models: ['spare/two'] } } } },
    expiring: { escalation: { timeout: '1ms' }, nodes: { pay: step('note', { approve: true }) } },
  },
  {
    script: (request) =>
      JSON.stringify(request).includes('Refuse this.') ? { text: '' } : { usage: { input: 400, output: 200 } },
    settings: { breaker: { threshold: 1000 }, retry: { delay: '1ms', maxDelay: '2ms' } },
  },
);
const visit = useVisitors();

const incident = (page: Page) => page.getByRole('article', { name: 'Incident' });
const dialog = (page: Page) => page.getByRole('dialog');
const choose = (page: Page, name: string) => incident(page).getByRole('button', { name, exact: true }).first().click();
const submit = (page: Page) => dialog(page).locator('[type=submit]');
const statusOf = async (id: string) =>
  (await stage.served.ask('query($id: ID!) { run(id: $id) { status } }', { id })).run.status;

async function open(workflow: string, input = {}) {
  const { id, path } = await stage.pause(workflow, input);
  return { id, page: await visit(stage.served, path) };
}

async function abortAll(workflow: string) {
  const { escalations } = await stage.served.ask(
    'query($workflow: String) { escalations(filter: { workflow: $workflow, status: [OPEN] }) { nodes { id runId } } }',
    { workflow },
  );
  for (const { id, runId } of escalations.nodes) {
    await stage.served.ask('mutation($id: ID!) { resolveEscalation(input: { id: $id, action: ABORT }) { id } }', {
      id,
    });
    await stage.served.reach(runId, 'FAILED');
  }
}

async function fail(workflow: string, orders: number[]) {
  await Promise.all(orders.map((order) => stage.pause(workflow, { order })));
  await abortAll(workflow);
}

test('an output is supplied from a form, which leaves out untouched fields, keeps digits, and survives a slip', async () => {
  const { id, page } = await open('paid', { order: 7 });
  await choose(page, 'Supply output');
  const field = (name: string) => dialog(page).getByLabel(name, { exact: true });
  await field('id').fill(LONG);
  await field('last4').fill('4242');
  await field('Kind of method').selectOption({ label: 'bank' });
  await field('iban').fill('DE02');
  await field('fee').fill('1.5');
  await field('fee').fill('');
  await dialog(page).getByRole('button', { name: 'Add to tags' }).click();
  await field('tags 1').fill('late');
  await shows(dialog(page), 'It fits the schema');
  await page.mouse.click(5, 5);
  await page.keyboard.press('Escape');
  await dialog(page).getByRole('button', { name: 'Keep editing' }).click();
  await submit(page).click();
  await stage.served.reach(id, 'COMPLETED');
  await shows(
    incident(page),
    `The output that was supplied { "id": ${LONG}, "method": { "kind": "bank", "iban": "DE02" }, "tags": [ "late" ] }`,
  );
});

test('an output need not be an object, and the form follows the JSON', async () => {
  const { id, page } = await open('either');
  await choose(page, 'Supply output');
  await dialog(page).getByLabel('Value', { exact: true }).fill('3');
  await shows(dialog(page), 'It fits the schema');
  await dialog(page).getByLabel('Output').fill('[4, 5]');
  await dialog(page).getByLabel('Item 2', { exact: true }).fill('6');
  await submit(page).click();
  expect((await stage.served.reach(id, 'COMPLETED')).output).toEqual({ upload: [4, 6] });
});

test('any run of an incident can be decided for all, which reaches only the runs that were listed', async () => {
  const oldest = await stage.pause('grouped', { order: 101 });
  const { id, page } = await open('grouped', { order: 102 });
  await shows(incident(page), /This run order: 101.*"order": 101/);
  await page.getByRole('list', { name: 'Runs in this incident' }).getByRole('link', { name: /102/ }).click();
  await shows(incident(page), `This run order: 102 …${id.slice(-7)}`);
  await choose(page, 'Retry');
  expect(await dialog(page).getByLabel('Decide all 2').isChecked()).toBe(false);
  await dialog(page).getByLabel('Decide all 2').check();
  await shows(dialog(page), /order: 101.*order: 102/);
  const unseen = await stage.pause('grouped', { order: 103 });
  stage.mend('grouped');
  await dialog(page).getByRole('button', { name: 'Retry for all 2' }).click();
  for (const run of [oldest.id, id]) await stage.served.reach(run, 'COMPLETED');
  expect(await statusOf(unseen.id)).toBe('PAUSED');
});

test('aborting a whole incident shows the side effects of every run', async () => {
  await stage.pause('charged', { order: 1 });
  const { page } = await open('charged', { order: 2 });
  await choose(page, 'Abort run');
  await dialog(page).getByLabel('Decide all 2').check();
  await shows(
    dialog(page),
    /0 will be undone, and 2 cannot be.*order: 1.*Cannot be undone.*order: 2.*Cannot be undone/,
  );
  await submit(page).click();
  await shows(incident(page), 'Aborted by');
});

test.each([
  ['suggested', 1],
  ['unhealed', 0],
])('remembering a skip is offered only where it will apply: %s', async (workflow, boxes) => {
  const { page } = await open(workflow);
  await choose(page, 'Skip node');
  await submit(page).waitFor();
  await counts(dialog(page).getByLabel('Remember this fix'), boxes);
});

test('an approval names its record, and says that a supplied output stands in for the action', async () => {
  await stage.pause('approved', { invoice: 'A-1' });
  const { page } = await open('approved', { invoice: 'A-2' });
  await shows(page.getByRole('list', { name: 'Incidents' }), /Pays the supplier Invoice A-2.*Invoice A-1/);
  await shows(incident(page), /Pays the supplier Run Invoice A-2.*"to": \{ "iban": "DE02" \}/);
  await choose(page, 'Supply output');
  await shows(dialog(page), 'The action that waits for approval will not run');

  const viewer = await visit(stage.served, page.url(), { token: await stage.project.token('viewer') });
  await shows(incident(viewer), 'You are signed in as a viewer');
});

test('one budget is lowered while another is raised, and the record shows both', async () => {
  const { page } = await open('costly');
  await choose(page, 'Raise budget');
  await dialog(page).getByLabel('Tokens').fill('5000');
  await dialog(page).getByLabel('Spend').fill('2');
  await submit(page).click();
  await shows(incident(page), /The new budget Spend \$2\.00 Tokens 5,000/);
});

test('a patch lists the skills, needs a prompt of its own, and is kept with the decision', async () => {
  const { page } = await open('worded');
  await choose(page, 'Write a patch');
  await shows(dialog(page).getByRole('list', { name: 'Skills' }), 'mirror Uploads to the spare site');
  await dialog(page).getByRole('button', { name: 'Change the prompt' }).click();
  await shows(dialog(page), 'Edit it');
  expect(await submit(page).isDisabled()).toBe(true);
  const editor = dialog(page).getByRole('textbox', { name: 'Patch' });
  await editor.fill((await editor.inputValue()).replace('Refuse this.', 'Answer politely.'));
  await submit(page).click();
  await shows(incident(page), /The patch that was applied.*Prompt Answer politely\./);
});

test('a retry under a breaker that is held open says why no call was made', async () => {
  await stage.served.ask('mutation { setBreaker(id: "provider:spare", state: OPEN, reason: "Maintenance") { id } }');
  const { page } = await open('asked');
  await choose(page, 'Retry');
  await submit(page).click();
  await shows(dialog(page).getByRole('alert'), /spare/);
});

test('an expired escalation says so, and comes first among the decided, being the last to close', async () => {
  await stage.served.reach(await stage.served.startRun('expiring'), 'FAILED');
  const page = await visit(stage.served, '/inbox/?view=decided');
  await shows(incident(page).getByRole('status'), 'Nobody decided before its deadline');
});

test('a replay that comes too early waits for a person, and its letters are not counted twice', async () => {
  await fail('early', [1, 2, 3]);
  const page = await visit(stage.served, '/dead-letters/?workflow=early');
  await page.getByRole('button', { name: 'Replay all' }).click();
  await shows(dialog(page), '3 of 3 letters');
  await submit(page).click();
  const replays = page.getByRole('list', { name: 'Replays' });
  await shows(replays, /Waits for a person.*0 failed again, 3 waiting for a person.*Open in the inbox/);
  await abortAll('early');
  await shows(replays, '3 failed again');

  stage.mend('early');
  await page.goto('/dead-letters/?workflow=early');
  await shows(page.getByRole('list', { name: 'Causes' }), '3 letters and 3 from their failed replays');
  await page.getByRole('button', { name: 'Replay all' }).click();
  await dialog(page).getByRole('button', { name: 'Replay 3 letters' }).click();
  await shows(replays.getByRole('listitem').first(), /Finished.* 3 recovered/);
});

test('letters are dismissed singly or as the group that was shown, with a reason that stays on record', async () => {
  await fail('dropped', [1, 2, 3]);
  const page = await visit(stage.served, '/dead-letters/?workflow=dropped');
  const dismiss = async (reason: string) => {
    await dialog(page).getByLabel('Reason').fill(reason);
    await submit(page).click();
  };
  await page.getByRole('button', { name: /dropped service refused/ }).click();
  await shows(page.getByRole('main'), 'order: 3');
  await page.getByRole('button', { name: 'Dismiss', exact: true }).first().click();
  await dismiss('  ');
  await dismiss('A test order');
  await shows(page.getByRole('list', { name: 'Causes' }), '2 letters');
  await page.getByRole('button', { name: 'Dismiss all' }).click();
  await shows(submit(page), 'Dismiss 2 letters');
  await fail('dropped', [4]);
  await dismiss('Refunded by hand');
  await shows(page.getByRole('list', { name: 'Causes' }), /1 letter .*order: 4/);

  await page.getByRole('button', { name: 'Replay all' }).hover();
  const { deadLetterIds: ids } = await stage.served.ask('{ deadLetterIds(filter: { workflow: "dropped" }) }');
  await stage.served.ask('mutation($ids: [ID!]!) { dismissDeadLetters(ids: $ids, reason: "Elsewhere") }', { ids });
  await counts(page.getByRole('button', { name: 'Replay all' }), 0);

  await page.getByRole('radio', { name: 'Dismissed' }).click();
  await shows(page.getByRole('main'), /4 letters.*Dismissed by admin-\d+.*Refunded by hand/);
  await shows(page.getByRole('main'), 'A test order');
});
