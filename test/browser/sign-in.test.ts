import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { type Served, serve } from '../../apps/api/src/testing/served.ts';
import { launchChromium, openPage } from './support/browser.ts';
import { CLIENT, startIdentityProvider } from './support/identity-provider.ts';
import { counts, shows } from './support/visitors.ts';

const ACCOUNTS = {
  eve: { email: 'Eve@example.com', groups: ['staff', 'finance'] },
  fay: { email: 'fay@example.com', groups: ['finance'] },
  guest: { email: 'guest@example.com', groups: ['visitors'] },
  unverified: { email: 'boss@example.com', email_verified: false, groups: ['finance'] },
};
const approve = { by: { groups: 'finance', notStarter: true } };

let browser: Browser;
let provider: Awaited<ReturnType<typeof startIdentityProvider>>;
let api: Served;
let other: Served;
let url: string;

/** A load balancer that has one server begin each sign-in, and the other finish it. */
const balancer = createServer((incoming, response) => {
  const { server } = incoming.url.startsWith('/oidc/callback') ? other : api;
  const { method, headers } = incoming;
  const onward = request(server.url + incoming.url, { method, headers }, (reply) =>
    reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
  );
  incoming.pipe(onward.on('error', () => response.destroy()));
}).on('upgrade', ({ url, headers }, socket) => {
  const onward = connect(Number(new URL(api.server.url).port), '127.0.0.1').on('error', () => socket.destroy());
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
  onward.write(`GET ${url} HTTP/1.1\r\n${lines.join('')}\r\n`);
  socket
    .on('error', () => onward.destroy())
    .pipe(onward)
    .pipe(socket);
});

beforeAll(async () => {
  await once(balancer.listen(0, '127.0.0.1'), 'listening');
  url = `http://127.0.0.1:${balancer.address().port}`;
  provider = await startIdentityProvider(`${url}/oidc/callback`, ACCOUNTS);
  const roles = { operator: 'finance', viewer: 'staff' };
  const oidc = {
    issuer: provider.issuer,
    clientId: CLIENT.id,
    clientSecretEnv: 'OIDC_SECRET',
    label: 'Example',
    roles,
  };
  const options = { config: { publicUrl: url, oidc }, env: { OIDC_SECRET: CLIENT.secret } };
  const files = { 'workflows/refund.json': { nodes: { pay: { call: './steps.mjs#load', approve } } } };
  api = await serve({ ...options, files, consoleDirectory: join(import.meta.dirname, '../../dist/console') });
  other = await serve({ ...options, directory: api.directory });
  browser = await launchChromium();
});
afterAll(async () => {
  await browser?.close();
  balancer.close().closeAllConnections();
  await other?.close();
  await api?.close();
  provider?.close();
});

async function newPage(token?: string): Promise<Page> {
  const page = await openPage(browser, url, token);
  onTestFinished(() => page.context().close());
  return page;
}

async function choose(page: Page, account: string): Promise<void> {
  await page.getByLabel('Account', { exact: true }).fill(account);
  await page.keyboard.press('Enter');
  await page.waitForURL(`${url}/**`);
}

async function signIn(page: Page, account: string): Promise<void> {
  await page.getByRole('link', { name: 'Continue with Example' }).click();
  await choose(page, account);
}

const isSignedIn = async (page: Page) => (await (await page.request.get('/session')).json()).signedIn;

test('one person starts a refund and may not approve it, and after she signs out another does', async () => {
  const page = await newPage();
  await page.goto('/inbox/');
  await signIn(page, 'eve');
  await shows(page.getByRole('heading', { level: 1 }), 'Inbox');
  await shows(page.getByTitle('Account and preferences'), /eve@example.com Operator/);

  const query = 'mutation { startRun(input: { workflow: "refund" }) { id } }';
  const { id } = (await (await page.request.post('/graphql', { data: { query } })).json()).data.startRun;
  await page.goto(`/inbox/?incident=${(await api.reach(id, 'PAUSED')).escalations[0].incidentId}`);
  await shows(page.getByRole('article'), /Only a member of finance may decide.*eve@example.com started this run/);
  await counts(page.getByRole('button', { name: /Approve|Reject|Supply/ }), 0);

  await page.getByTitle('Account and preferences').click();
  await page.getByRole('button', { name: 'Sign out' }).click();
  await signIn(page, 'fay');
  await page.getByRole('button', { name: 'Approve' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Approve' }).click();
  await api.reach(id, 'COMPLETED');

  const trail = async () =>
    (await api.ask('{ auditTrail(filter: { except: ["createToken"] }) { nodes { by action } } }')).nodes
      .map(({ by, action }) => `${by.replace('@example.com', '')} ${action}`)
      .reverse();
  await expect
    .poll(trail)
    .toEqual(['eve signIn', 'eve startRun', 'eve signOut', 'fay signIn', 'fay resolveEscalation']);

  const { value: session } = (await page.context().cookies(url)).find(({ value }) => value.startsWith('rw_'));
  const stored = readdirSync(api.settings.dataDirectory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'))
    .join('');
  expect(stored).toContain('fay@example.com');
  expect([CLIENT.secret, session, ...provider.issued].filter((secret) => stored.includes(secret))).toEqual([]);
});

test.each([
  { wrong: 'state', asked: { state: 'other' }, shown: 'not started in this tab', logged: 'state' },
  { wrong: 'nonce', asked: { nonce: 'other' }, shown: 'not accepted', logged: 'nonce' },
  {
    wrong: 'PKCE challenge',
    asked: { code_challenge: 'x'.repeat(43) },
    shown: 'not accepted',
    logged: 'invalid_grant',
  },
  { wrong: 'audience', claims: { aud: 'another-app' }, shown: 'not accepted', logged: 'audience' },
  { wrong: 'signature', claims: {}, signer: 'other', shown: 'not accepted', logged: 'signature' },
  { wrong: 'group', account: 'guest', shown: 'no group that has a role', logged: 'lists visitors' },
  { wrong: 'address', account: 'unverified', shown: 'no verified name', logged: 'not verified' },
])('a wrong $wrong is refused', async ({ asked = {}, claims, signer, account = 'eve', shown, logged }) => {
  const page = await newPage();
  const begun = await page.request.get('/oidc/start?to=//elsewhere.invalid', { maxRedirects: 0 });
  const address = new URL(begun.headers().location);
  for (const [name, value] of Object.entries(asked)) address.searchParams.set(name, value);
  if (claims) provider.spoilNext(claims, signer);
  await page.goto(address.href);
  await choose(page, account);
  await shows(page.getByRole('main').getByRole('alert'), shown);
  expect(await isSignedIn(page)).toBe(false);
  expect(other.logs.at(-1).causes.join(' ')).toContain(logged);
  expect(provider.issued.filter((token) => JSON.stringify(other.logs).includes(token))).toEqual([]);
});

test('an admin makes a token for one workflow, and the console shows its holder only that', async () => {
  await api.reach(await api.start('simple'), 'COMPLETED');
  await api.reach(await api.start('breakable'), 'PAUSED');
  const admin = await newPage(api.admin);
  await admin.goto('/settings/?tab=tokens');
  await admin.getByRole('button', { name: 'New token' }).click();
  await admin.getByRole('dialog').getByLabel('Name').fill('narrow');
  await admin.getByLabel('Expires').selectOption('30d');
  await admin.getByLabel('Only these workflows').fill('simple');
  await admin.keyboard.press('Enter');
  const page = await newPage(await admin.getByRole('dialog', { name: 'Your new token' }).locator('pre').innerText());
  await admin.getByRole('button', { name: 'I have saved it' }).click();
  await shows(admin.getByRole('row', { name: /narrow/ }), /simple.* in \d+/);

  await page.goto('/');
  await shows(page.getByRole('main'), 'Needs a person');
  await counts(page.getByRole('link', { name: 'Breakers' }), 0);
  await page.goto('/runs/');
  await shows(page.getByRole('table'), 'simple');
  expect(await page.getByRole('main').innerText()).not.toContain('breakable');
});
