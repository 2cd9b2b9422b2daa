import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { codeOf, type Served, serve } from '../testing/served.ts';

const SCRIPT = 'self.ready = true';
const consoleDirectory = mkdtempSync(join(tmpdir(), 'reweave-console-'));
let api: Served;

beforeAll(async () => {
  mkdirSync(join(consoleDirectory, '_next/static'), { recursive: true });
  writeFileSync(
    join(consoleDirectory, 'index.html'),
    `<script src="/_next/static/a.js"></script><script>${SCRIPT}</script>`,
  );
  writeFileSync(join(consoleDirectory, '404.html'), 'No such page');
  writeFileSync(join(consoleDirectory, '_next/static/a.js'), '');
  api = await serve({ consoleDirectory, config: { publicUrl: 'https://reweave.test' } });
});
afterAll(async () => {
  await api.close();
  rmSync(consoleDirectory, { recursive: true });
});

const browse = (path, headers = {}, more = {}) => api.request(path, { bearer: null, headers, ...more });
const cookieOf = (response) => response.headers.getSetCookie()[0]?.split(';')[0];
const whoIs = async (headers) =>
  (await browse('/graphql', headers, { body: { query: '{ viewer { name role } }' } })).json();
const signIn = async (token) => cookieOf(await browse('/session', {}, { body: { token } }));

test('a sign-in link sets a cookie that scripts cannot read, once', async () => {
  const path = (await api.server.signInLink()).replace('https://reweave.test', '');
  await browse(path, {}, { method: 'HEAD' });
  const first = await browse(path);
  expect([first.status, first.headers.get('location')]).toEqual([303, '/']);
  expect(first.headers.get('set-cookie')).toMatch(/HttpOnly; SameSite=Strict/);
  expect((await whoIs({ cookie: cookieOf(first) })).data.viewer).toEqual({ name: 'owner', role: 'ADMIN' });
  const second = await browse(path);
  expect([cookieOf(second), second.headers.get('location')]).toEqual([undefined, '/?signIn=expired']);
});

test('a pasted token signs in with its own role, and signing out ends the cookie and its sockets', async () => {
  expect((await browse('/session', {}, { body: { token: 'wrong' } })).status).toBe(401);
  const cookie = await signIn(` Bearer ${await api.token('VIEWER', { name: 'vi' })}\n`);
  expect((await whoIs({ cookie })).data.viewer).toEqual({ name: 'vi', role: 'VIEWER' });
  const heard = await api
    .connect({ bearer: null, headers: { cookie } })
    .subscribe('subscription { runChanged { id } }');
  expect(heard.errors).toEqual([]);
  await browse('/session', { cookie }, { method: 'DELETE' });
  await expect.poll(() => heard.closes).toEqual([4403]);
  expect(await (await browse('/session', { cookie })).json()).toEqual({ signedIn: false });
});

test('the cookie is Secure for a page on HTTPS', async () => {
  const response = await browse('/session', { origin: 'https://reweave.test' }, { body: { token: api.admin } });
  expect(response.headers.get('set-cookie')).toContain('Secure');
});

test.each(['https://other.test', 'http://127.0.0.1:1', 'http://reweave.test', 'null'])(
  'a page at %s cannot use the cookie',
  async (origin) => {
    const cookie = await signIn(api.admin);
    expect(codeOf(await whoIs({ cookie, origin }))).toBe('FORBIDDEN');
    expect((await browse('/session', { cookie, origin }, { method: 'DELETE' })).status).toBe(403);
    expect((await browse('/session', { origin }, { body: { token: api.admin } })).status).toBe(403);
    const heard = await api
      .connect({ bearer: null, headers: { cookie, origin } })
      .subscribe('subscription { runChanged { id } }');
    expect(heard.errors[0].message).toContain('403');
    expect((await whoIs({ cookie, origin: api.server.url })).errors).toBeUndefined();
  },
);

test('what a form or a link can send is not run', async () => {
  const cookie = await signIn(api.admin);
  const query = 'mutation { startRun(input: { workflow: "simple" }) { id } }';
  expect((await browse('/graphql', { cookie, 'content-type': 'text/plain' }, { body: { query } })).status).toBe(400);
  expect((await browse(`/graphql?query=${encodeURIComponent(query)}`, { cookie })).status).toBe(405);
  expect(await api.store.db.run.count()).toBe(0);
});

test("a page's policy allows its own inline scripts and no others", async () => {
  const policy = (await browse('/')).headers.get('content-security-policy');
  expect(policy).toContain(`script-src 'self' 'sha256-${createHash('sha256').update(SCRIPT).digest('base64')}';`);
  expect(policy).toContain("frame-ancestors 'none'");
  expect((await browse('/_next/static/a.js')).headers.get('cache-control')).toContain('immutable');
  const missing = await browse('/nowhere/');
  expect([missing.status, await missing.text()]).toEqual([404, 'No such page']);
});

test('a preflight is answered, and grants no other origin anything', async () => {
  const response = await browse('/graphql', { origin: 'https://other.test' }, { method: 'OPTIONS' });
  expect([response.status, response.headers.get('access-control-allow-origin')]).toEqual([204, null]);
});
