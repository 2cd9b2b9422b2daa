import { createServer } from 'node:http';
import { afterAll, expect, test } from 'vitest';
import { failing, step, useStage } from './support/stage.ts';
import { counts, shows, useVisitors } from './support/visitors.ts';

const shop = createServer((request, response) => {
  if (request.url === '/slow') return;
  response.writeHead(request.url === '/refund' ? 403 : 200, { 'content-type': 'application/json' });
  response.end('{"receipt":"R-77"}');
});
await new Promise((listening) => shop.listen(0, '127.0.0.1', listening));
afterAll(() => shop.close().closeAllConnections());
const at = (path: string) => `http://127.0.0.1:${shop.address().port}${path}`;

/** Prints, waits for a file, and then fails at length. */
const PROGRAM = `console.log('first line');
setInterval(() => {
  if (!require('fs').existsSync(process.argv[1])) return;
  for (let frame = 0; frame < 40; frame++) console.error('frame ' + frame);
  process.exit(3);
}, 20);`;

const numbers = (count: number) => Array.from({ length: count }, (_, index) => index + 1);
const REGIONS = ['us', 'eu', 'ap'];
const grid = numbers(28).flatMap((day) =>
  REGIONS.flatMap((region) =>
    numbers(2).map((shard) => [
      `${region}_d${day}_s${shard}`,
      step('echo', { idempotent: true, needs: day > 1 ? REGIONS.map((each) => `${each}_d${day - 1}_s${shard}`) : [] }),
    ]),
  ),
);
const gridNodes = Object.fromEntries(grid);

const stage = useStage(
  {
    pay: {
      nodes: {
        charge: {
          http: { method: 'POST', url: at('/orders/{{ input.order }}'), body: { order: '{{ input.order }}' } },
        },
      },
    },
    program: { nodes: { work: { run: ['node', '-e', PROGRAM, '{{ input.signal }}'] } } },
    sort: {
      nodes: {
        label: {
          llm: { system: 'You sort mail.', prompt: 'Sort it', models: ['spare/two', 'free/three'] },
          schema: { type: 'object', required: ['label'] },
        },
      },
    },
    stuck: {
      nodes: {
        charge: {
          http: { method: 'POST', url: at('/charge') },
          undo: { http: { method: 'POST', url: at('/refund') } },
        },
        ship: { needs: 'charge', http: { method: 'GET', url: at('/slow') } },
        thank: step('echo', { needs: 'ship' }),
      },
    },
    letter: {
      nodes: {
        draft: step('echo', { idempotent: true }),
        hold: step('note', { needs: 'draft', undo: step('note') }),
        mail: step('note', { needs: 'hold' }),
        aside: step('note'),
      },
    },
    chain: {
      nodes: Object.fromEntries(numbers(10).map((n) => [`s${n}`, step('echo', n > 1 ? { needs: `s${n - 1}` } : {})])),
    },
    grid: { nodes: { ...gridNodes, eu_d19_s2: { ...gridNodes.eu_d19_s2, ...step('gated'), with: { gate: 'grid' } } } },
    ...failing('broken'),
  },
  {
    script: ({ provider }) => {
      if (provider === 'spare') return { fault: 'server-error' };
      return answers.shift();
    },
  },
);
const answers = [{ json: { colour: 'red' } }, { json: { label: 'spam' } }];
const visit = useVisitors();

const complete = async (workflow: string, input?: object) =>
  (await stage.served.reach(await stage.served.startRun(workflow, input), 'COMPLETED')).id;
const part = (page, name: string) => page.getByRole('region', { name, exact: true });
const boxOf = (page, text: string) => page.locator('.react-flow__node').filter({ hasText: text });

/** The share of these boxes that lie wholly within the canvas. */
const inView = (boxes) =>
  boxes.evaluateAll((all) => {
    const frame = document.querySelector('.react-flow').getBoundingClientRect();
    const within = ({ left, right, top, bottom }) =>
      left >= frame.left && right <= frame.right && top >= frame.top && bottom <= frame.bottom;
    return all.filter((box) => within(box.getBoundingClientRect())).length / all.length;
  });

test('a step shows the request that was really sent, and the reply', async () => {
  const page = await visit(stage.served, `/run/?id=${await complete('pay', { order: 'A17' })}&node=charge`);
  await shows(part(page, 'Sent'), /POST http:\S+\/orders\/A17 Body.*"order": ?"A17"/);
  await shows(part(page, 'Received'), /Status 200 Body.*R-77/);
  expect(await part(page, 'Node').innerText()).not.toContain('{{');
});

test("a program's output shows while it runs, and all of it can be opened and copied", async () => {
  const id = await stage.served.startRun('program', { signal: 'go.mended' });
  const page = await visit(stage.served, `/run/?id=${id}&node=work`, {
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  await shows(part(page, 'Sent'), /Command node -e '.*' go.mended/);
  await shows(part(page, 'Received'), 'Standard output first line');
  stage.mend('go');
  await shows(part(page, 'Received'), 'Exit code 3');
  await page.getByRole('button', { name: 'Open the standard error' }).first().click();
  await page.getByRole('dialog').getByRole('button', { name: /^Copy/ }).click();
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  expect(copied.trim().split('\n')).toEqual(numbers(40).map((n) => `frame ${n - 1}`));
});

test('after a failover the box names the model that answered, a rejected answer can be read, and no price is not $0', async () => {
  const id = await complete('sort');
  const page = await visit(stage.served, `/run/?id=${id}&node=label`);
  await shows(boxOf(page, 'label'), /free\/three Repaired/);
  await shows(part(page, 'Node'), 'Cost Unknown');
  await shows(part(page, 'Sent'), /System prompt You sort mail\..*Prompt.*Sort it/);
  const rejected = page
    .getByRole('list', { name: 'Attempts' })
    .locator('> li', { hasText: /free\/three/ })
    .first();
  await rejected.getByText('Sent and received').click();
  await shows(rejected, /Answer.*"colour"/);
});

test('a cancelled run says what still stands, and that its interrupted step did not fail', async () => {
  const id = await stage.served.startRun('stuck');
  const page = await visit(stage.served, `/run/?id=${id}`);
  await boxOf(page, 'ship').getByRole('img', { name: 'Running' }).waitFor();
  await stage.served.ask('mutation($id: ID!) { cancelRun(id: $id) { id } }', { id });
  await shows(page.getByRole('main'), 'What charge did still stands');
  await shows(boxOf(page, 'charge'), 'Not undone');
  await shows(boxOf(page, 'ship'), /Interrupted$/);
  await boxOf(page, 'thank').getByRole('img', { name: 'Not run' }).waitFor();
  await page.goto('/runs/?workflow=stuck');
  await shows(page.getByRole('table'), 'Cancelled stuck Not undone: charge');
});

test('flagging needs a reason, and says what would go again', async () => {
  const id = await complete('letter');
  const blank = await stage.served.post(`mutation { flagOutput(runId: "${id}", nodeId: "draft", reason: " ") { id } }`);
  expect(blank.errors[0].extensions.code).toBe('BAD_USER_INPUT');
  const page = await visit(stage.served, `/run/?id=${id}&node=draft`);
  await page.getByRole('button', { name: 'Flag as wrong' }).click();
  await shows(
    page.getByRole('dialog'),
    'redone mail cannot be undone, and will go again. hold will be undone, and then',
  );
});

test('events are filtered by node and type, and a passed level is named', async () => {
  const page = await visit(stage.served, `/run/?id=${(await stage.pause('broken')).id}&node=reserve`);
  await page.getByRole('link', { name: 'See its events' }).click();
  const events = page.getByRole('list', { name: 'Events' });
  await shows(events, /^\d+ \S+ Node started reserve \d+ \S+ Node completed reserve$/);
  await page.getByRole('combobox', { name: 'Node' }).fill('upload');
  await page.getByRole('button', { name: 'Type' }).click();
  await page.getByRole('menuitemcheckbox', { name: 'Level passed' }).click();
  await page.keyboard.press('Escape');
  await shows(events, /^\d+ \S+ Level 1 passed upload .*Level 4 passed/);
  await counts(events.getByText('Node started'), 0);
});

test('a healthy graph opens whole', async () => {
  const page = await visit(stage.served, `/run/?id=${await complete('chain')}`, {
    viewport: { width: 1280, height: 720 },
  });
  await counts(page.locator('.react-flow__node'), 10);
  await expect.poll(() => inView(page.locator('.react-flow__node'))).toBe(1);
});

test('a cross-linked graph opens on its failure, names its folds, and answers to Find and Fit', async () => {
  const page = await visit(stage.served, `/run/?id=${(await stage.pause('grid')).id}`, {
    viewport: { width: 1280, height: 720 },
  });
  await expect.poll(() => inView(boxOf(page, 'eu_d19_s2'))).toBe(1);
  await shows(boxOf(page, '[us,eu,ap]_d[1–5]_s[1–2]'), '5 waves · 30 of 30 done');

  await page.getByRole('button', { name: 'Find a node' }).click();
  await page.getByRole('searchbox').fill('AP_d2_s1');
  await page.keyboard.press('Enter');
  await shows(part(page, 'Node'), /^ap_d2_s1/);
  await expect.poll(() => inView(boxOf(page, 'ap_d2_s1'))).toBe(1);

  await page.getByRole('button', { name: 'Fit the whole graph' }).click();
  await expect.poll(() => inView(page.locator('.react-flow__node'))).toBe(1);
});
