import { expect, test } from 'vitest';
import { settled } from './support/browser.ts';
import { failing, step, useStage } from './support/stage.ts';
import { counts, shows, useVisitors } from './support/visitors.ts';

const stage = useStage({ quick: { nodes: { only: step('echo') } }, ...failing('stuck') });
const visit = useVisitors();

const quick = async () => stage.served.reach(await stage.served.startRun('quick'), 'COMPLETED');

test('the printed link signs in once, and a token signs in where the visitor was going', async () => {
  const linked = await visit(stage.served, stage.served.signInLink, { token: null });
  await shows(linked.getByRole('main'), 'Nothing has run yet');

  // Wrong tokens are refused, and so is a query that signing out overtakes.
  const page = await visit(stage.served, stage.served.signInLink, { token: null, expected: /401.*(session|graphql)/ });
  await shows(page.getByRole('alert'), 'has been used or has expired');
  await page.goto('/breakers/');
  await page.getByLabel('Token').fill('mistyped');
  await page.keyboard.press('Enter');
  await shows(page.getByRole('main').getByRole('alert'), /token/i);
  await page.getByLabel('Token').fill(` ${stage.served.token} `);
  await page.keyboard.press('Enter');
  await shows(page.getByRole('heading', { level: 1 }), 'Breakers');

  await page.getByTitle('Account and preferences').click();
  await page.getByRole('button', { name: 'Sign out' }).click();
  await shows(page.getByRole('heading', { level: 1 }), 'Sign in');
});

test('a viewer sees everything but the buttons, until an admin revokes their token', async () => {
  const admin = await visit(stage.served, '/settings/?tab=tokens');
  await admin.getByRole('button', { name: 'New token' }).click();
  await admin.getByRole('dialog').getByLabel('Name').fill('guest');
  await admin.keyboard.press('Enter');
  const token = await admin.getByRole('dialog', { name: 'Your new token' }).locator('pre').innerText();
  await admin.getByRole('button', { name: 'I have saved it' }).click();

  const failed = await stage.served.run((await stage.pause('stuck')).id);
  await stage.served.resolve({ id: failed.escalations[0].id, action: 'ABORT' });
  const { id, path } = await stage.pause('stuck');
  const done = await quick();
  const viewer = await visit(stage.served, '/', { token, expected: /401/ });
  const controls = /^(Retry|Abort|Supply|Write|Take|Start a|Cancel|Flag|Undo|Force|Reset|Replay|New token)/;
  for (const address of [
    path,
    '/runs/',
    `/run/?id=${id}`,
    `/run/?id=${done.id}&node=only`,
    '/breakers/',
    '/dead-letters/',
  ]) {
    await Promise.all([admin, viewer].map((page) => page.goto(address).then(() => settled(page))));
    const offered = (page) =>
      page.getByRole('button', { name: controls }).and(page.locator(':not(.stretched)')).count();
    expect([address, (await offered(admin)) > 0, await offered(viewer)]).toEqual([address, true, 0]);
  }
  await viewer.goto('/settings/?tab=tokens');
  await shows(viewer.getByRole('tablist'), /^Providers Queues$/);

  await admin.goto('/settings/?tab=tokens');
  await admin.getByRole('row', { name: /guest/ }).getByRole('button', { name: 'Revoke' }).click();
  await admin.getByRole('dialog').getByRole('button', { name: 'Revoke' }).click();
  await shows(viewer.getByRole('heading', { level: 1 }), 'Sign in');
});

test('a list does not move under the pointer', async () => {
  await quick();
  const page = await visit(stage.served, '/runs/');
  const top = page.getByRole('table').getByRole('link').first();
  const before = await top.getAttribute('href');
  await top.hover();
  const { id } = await quick();
  await shows(page.getByRole('main'), 'Show 1 new');
  expect(await top.getAttribute('href')).toBe(before);
  await page.mouse.move(0, 0);
  await expect.poll(() => top.getAttribute('href')).toContain(id);
});

test('the palette goes anywhere from the keyboard, and preferences last', async () => {
  const { id } = await quick();
  const page = await visit(stage.served, '/', { timezoneId: 'Asia/Tokyo' });
  await settled(page);
  for (const [typed, offered] of [
    ['dark', 'dark theme'],
    ['utc', 'UTC'],
    [id, id.slice(-7)],
  ]) {
    await page.keyboard.press('Control+k');
    await page.getByRole('combobox').fill(typed);
    await shows(page.getByRole('option', { selected: true }), offered);
    await page.keyboard.press('Enter');
    await counts(page.getByRole('dialog'), 0);
  }
  await page.waitForURL(`/run/?id=${id}`);
  await page.reload();
  expect(await page.locator('time').first().getAttribute('title')).toMatch(/UTC$/);
  expect(await page.evaluate(() => getComputedStyle(document.documentElement).colorScheme)).toBe('dark');
});

test('the palette offers a token for some workflows no screen of the whole tenant', async () => {
  const page = await visit(stage.served, '/', { token: await stage.project.token('viewer', '--workflow', 'quick') });
  await settled(page);
  await page.keyboard.press('Control+k');
  await page.getByRole('option', { name: 'Dead letters' }).waitFor();
  await counts(page.getByRole('option', { name: 'Breakers' }), 0);
});

test('Back shows a list before the server answers', async () => {
  const { id } = await quick();
  const page = await visit(stage.served, '/runs/');
  await shows(page.getByRole('table'), id.slice(-7));
  await page.getByRole('link', { name: 'Breakers' }).click();
  await shows(page.getByRole('heading', { level: 1 }), 'Breakers');
  await page.route('/graphql', () => {});
  await page.goBack();
  await shows(page.getByRole('table'), id.slice(-7));
});

test('a page says when the server has gone, and catches up when it is back, with no reload', async () => {
  const page = await visit(stage.served, '/runs/?workflow=quick', { expected: /ERR_CONNECTION|ERR_EMPTY|WebSocket/ });
  await shows(page.getByRole('banner'), 'Live');
  const loads = [];
  page.on('load', () => loads.push(page.url()));

  await stage.served.stop('SIGKILL');
  await shows(page.getByRole('main'), 'Connection lost');
  const { value: missed } = await stage.project.json('run', 'workflows/quick.yaml');
  stage.served = await stage.project.serve(stage.served.port);
  await shows(page.getByRole('table'), missed.id.slice(-7));
  await counts(page.getByText('Connection lost'), 0);
  await shows(page.getByRole('table'), (await quick()).id.slice(-7));
  expect(loads).toEqual([]);
});

test('a click on the sidebar while the server is down keeps the console, and opens that screen once it is back', async () => {
  // When Next asks again it doubles the file's ending, gets a 404, and then loads the page whole.
  const page = await visit(stage.served, '/runs/', { expected: /ERR_CONNECTION|ERR_EMPTY|WebSocket|index\.txt\.txt/ });
  await shows(page.getByRole('banner'), 'Live');
  await stage.served.stop('SIGKILL');
  for (const name of ['Breakers', 'Mutations']) {
    const link = page.getByRole('navigation').getByRole('link', { name });
    await link.click();
    await link.getByRole('img', { name: 'Opens when the server is back' }).waitFor();
  }
  await shows(page.getByRole('main'), /Connection lost.*Runs/);
  stage.served = await stage.project.serve(stage.served.port);
  await shows(page.getByRole('heading', { level: 1 }), 'Mutations');
  await shows(page.getByRole('banner'), 'Live');
});
