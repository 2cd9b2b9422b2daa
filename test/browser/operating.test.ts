import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { settled } from './support/browser.ts';
import { show } from './support/screens.ts';
import { failing, step, useStage } from './support/stage.ts';
import { counts, shows, useVisitors } from './support/visitors.ts';

const reply = (...models: string[]) => ({ nodes: { reply: { llm: { prompt: 'Hello', models } } } });
const stage = useStage(
  {
    chat: reply('main/one', 'spare/two'),
    lone: reply('main/one'),
    quick: { nodes: { only: step('echo', { with: { value: '{{ input.order }}' } }) } },
    gated: { nodes: { pay: step('echo', { approve: true }) } },
    rates: {
      skills: { live: { http: { url: '{{ input.url }}' } }, cached: step('echo') },
      nodes: { fetch: { skill: 'live', alternatives: ['cached'] } },
    },
    ...failing('import'),
  },
  { settings: { breaker: { threshold: 5, cooldown: '1h' } } },
);
const visit = useVisitors();

const complete = async (workflow: string, input?: object) =>
  stage.served.reach(await stage.served.startRun(workflow, input), 'COMPLETED');
const tileOf = (page: Page, name: string) => page.getByRole('listitem', { name, exact: true });
const setBreaker = (id: string, state: string) =>
  stage.served.ask(`mutation { setBreaker(id: "${id}", state: ${state}, reason: "A drill") { id } }`);
const newToken = async (name: string, role: string): Promise<string> =>
  (await stage.served.ask(`mutation { createToken(name: "${name}", role: ${role}) { secret } }`)).createToken.secret;

test('a provider with no call yet is forced open, says what each workflow does, and its dialog outlives a change', async () => {
  const page = await visit(stage.served, '/breakers/');
  const [tile, dialog] = [tileOf(page, 'main'), page.getByRole('dialog')];
  const fates = /Parked, with no other route: lone Traffic goes to spare\/two for chat/;
  await tile.getByRole('button', { name: 'Force open' }).click();
  await shows(dialog, fates);
  await page.getByLabel('Reason').fill('Maintenance');
  await page.keyboard.press('Enter');
  await shows(tile, fates);

  await tile.getByRole('button', { name: 'Reset' }).click();
  await page.getByLabel('Reason').fill('It is ov');
  await setBreaker('provider:main', 'CLOSED');
  await shows(dialog, 'it is now closed');
  expect(await page.getByLabel('Reason').inputValue()).toBe('It is ov');
});

test("a model's tile shows failures that count against its provider, and a stated wait counts down", async () => {
  const page = await visit(stage.served, '/breakers/');
  stage.simulator.break('main', 'overload');
  await Promise.all([complete('chat'), complete('chat')]);
  await shows(tileOf(page, 'main/one'), /count against its provider main.*2 calls, 2 failed/);

  stage.simulator.break('main', { fault: 'rate-limit', waitMs: 300_000 });
  await complete('chat');
  const tile = tileOf(page, 'main/one');
  await shows(
    tile,
    /Waiting It asked for a wait, which ends in [45]m.*Waiting, with no other route: lone.*spare\/two for chat/,
  );
  await shows(page.getByRole('navigation'), 'Breakers 1');
  stage.simulator.mend('main');
  await tile.getByRole('button', { name: 'Reset' }).click();
  await page.getByLabel('Reason').fill('The limit was raised');
  await page.keyboard.press('Enter');
  await shows(tile, 'Closed');
});

test('a skill that only bad requests opened holds nothing back, and one that is forced open diverts', async () => {
  const url = `${stage.simulator.baseUrl('main')}/no-such-record`;
  await Promise.all(Array.from({ length: 5 }, () => complete('rates', { url })));
  const page = await visit(stage.served, '/breakers/');
  const tile = tileOf(page, 'live');
  await shows(tile, /Open.*every run still gets its own try/);
  await tile.getByRole('button', { name: 'Force open' }).click();
  await page.getByLabel('Reason').fill('It is retired');
  await page.keyboard.press('Enter');
  await shows(tile, /Forced open.*Traffic goes to cached for rates/);
});

test('the audit trail reads as sentences with links and verdicts, without the starts, on a phone too', async () => {
  const { id } = await stage.pause('gated');
  const [escalation] = (await stage.served.run(id)).escalations;
  await stage.served.resolve({ id: escalation.id, action: 'ABORT', note: 'Wrong account' });
  await setBreaker('provider:spare', 'OPEN');
  await setBreaker('provider:spare', 'CLOSED');
  const page = await visit(stage.served, '/settings/?tab=audit', { viewport: { width: 390, height: 844 } });
  const trail = page.getByRole('list', { name: 'Audit trail' });
  await shows(
    trail,
    /reset the breaker of the provider spare.*forced open the breaker.*aborted the run at pay in gated “Wrong account”/,
  );
  expect(await trail.innerText()).not.toMatch(/started|[0-9a-f]{8}-/);
  expect(await trail.getByRole('link', { name: 'pay in gated' }).getAttribute('href')).toContain(
    encodeURIComponent(escalation.id),
  );

  await page.getByRole('button', { name: 'What' }).click();
  await page.getByRole('menuitemcheckbox', { name: 'Starts of runs' }).click();
  await page.keyboard.press('Escape');
  await counts(trail.getByText('breaker'), 0);
  await trail.getByRole('link', { name: `run ${id.slice(-7)} of gated` }).click();
  await page.waitForURL(`/run/?id=${id}`);
});

test("a new token's secret outlasts a stray click, and revoking one's own token warns first", async () => {
  const page = await visit(stage.served, '/settings/?tab=tokens', {
    token: await newToken('own', 'ADMIN'),
    expected: /401/,
  });
  const dialog = page.getByRole('dialog');
  await page.getByRole('button', { name: 'New token' }).click();
  await dialog.getByLabel('Name').fill('robot');
  await page.keyboard.press('Enter');
  await shows(dialog, 'Your new token');
  await page.mouse.click(5, 5);
  await page.keyboard.press('Escape');
  await dialog.getByRole('button', { name: 'I have saved it' }).click();

  await page
    .getByRole('row', { name: /own You/ })
    .getByRole('button', { name: 'Revoke' })
    .click();
  await shows(dialog, 'You are signed in with this token');
  await dialog.getByRole('button', { name: 'Revoke and sign out' }).click();
  await shows(page.getByRole('heading', { level: 1 }), 'Sign in');
});

test('the palette finds a run by a value in its input, and an incident older than the ten newest', async () => {
  const { id } = await complete('quick', { order: 'Åsa-4711' });
  const { path } = await stage.pause('import');
  await Promise.all(Array.from({ length: 11 }, () => stage.pause('gated')));
  const page = await visit(stage.served, '/');
  await settled(page);
  for (const [typed, offered, address] of [
    ['åsa-47', id.slice(-7), `/run/?id=${id}`],
    ['UPLOAD import', 'upload', path],
  ]) {
    await page.keyboard.press('Control+k');
    await page.getByRole('combobox').fill(typed);
    await shows(page.getByRole('option', { selected: true }), offered);
    await page.keyboard.press('Enter');
    await page.waitForURL(address);
  }
});

test("the explorer keeps long integers, subscribes with the header's token, and says when the server is down", async () => {
  const page = await visit(stage.served, '/', { expected: /ERR_CONNECTION|ERR_EMPTY|WebSocket|Canceled/ });
  const order = '1234567890123456789';
  const answer = page.locator('.graphiql-response .view-lines');
  const execute = async (query: string, variables = '', token = '') => {
    const headers = token && JSON.stringify({ Authorization: `Bearer ${token}` });
    await page.goto('/settings/');
    await page.evaluate(
      (tab) => {
        localStorage.clear();
        localStorage.setItem('graphiql:shouldPersistHeaders', 'true');
        for (const [name, text] of Object.entries(tab)) localStorage.setItem(`graphiql:${name}`, text);
      },
      { query: `# A test\n${query}`, variables, headers },
    );
    await show(page, { path: '/explorer/' });
    await page
      .getByRole('button', { name: /^(Run|Execute)/ })
      .first()
      .click();
  };

  await execute(
    'mutation($input: JSON) { startRun(input: { workflow: "quick", input: $input }) { input } }',
    `{ "input": { "order": ${order} }, /* as typed */ }`,
  );
  await shows(answer, `"order": ${order}`);

  const watch = 'subscription { runChanged { input } }';
  await execute(watch, '', await newToken('worker', 'WORKER'));
  await shows(answer, 'FORBIDDEN');
  await execute(watch, '', await newToken('viewer', 'VIEWER'));
  const start = `mutation { startRun(input: { workflow: "quick", input: { order: ${order} } }) { id } }`;
  await expect.poll(() => stage.served.ask(start).then(() => answer.innerText()), { interval: 500 }).toContain(order);

  await stage.served.stop('SIGKILL');
  await shows(answer, /cannot be reached/);
  await shows(page.getByRole('main').locator('footer:visible'), /^Offline/);
});
