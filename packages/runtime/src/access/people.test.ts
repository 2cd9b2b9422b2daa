import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { loadSettings } from '../settings/index.ts';
import { inheritedEnv } from '../settings/secrets.ts';
import { withStore } from '../store/index.ts';
import { authenticateSession, createToken, openIdentityProvider, signPersonIn } from './index.ts';

const directory = mkdtempSync(join(tmpdir(), 'reweave-people-'));
afterAll(() => rmSync(directory, { recursive: true }));

const OIDC = { issuer: 'https://id.example.com/app/', clientId: 'reweave', roles: { admin: 'it', viewer: 'staff' } };
const settingsWith = (oidc = {}, more = {}, env = {}) =>
  loadSettings({ directory, env, config: { publicUrl: 'https://example.com', oidc: { ...OIDC, ...oidc }, ...more } });

test.each([
  [{ issuer: 'http://id.example.com' }, 'https://'],
  [{ issuer: 'https://id.example.com/.well-known/openid-configuration' }, 'issuer alone'],
  [{ clientSecret: 'written' }, 'clientSecretEnv'],
  [{ roles: { viewer: [] } }, 'Nobody could sign in'],
  [{ session: '90d' }, '30d'],
  [{ tenant: '../up' }, 'tenant'],
])('oidc with %j is refused', (oidc, cause) => expect(settingsWith(oidc)).rejects.toThrow(cause));

test('it needs publicUrl, and a server needs the secret, which no step inherits', async () => {
  await expect(settingsWith({}, { publicUrl: null })).rejects.toThrow('Set publicUrl');
  const unset = await settingsWith({ clientSecretEnv: 'OIDC_SECRET' });
  expect(unset.oidc.issuer).toBe(OIDC.issuer);
  expect(() => openIdentityProvider(unset.oidc, unset)).toThrow('OIDC_SECRET is not set');
  expect(inheritedEnv(await settingsWith({ clientSecretEnv: 'OIDC_SECRET' }, {}, { OIDC_SECRET: 'x' }))).toEqual({});
});

test("each sign-in renews a person's standing in all their sessions, and nobody takes another's name", async () => {
  const settings = await settingsWith();
  await withStore(settings, 'default', async (store) => {
    const signIn = (groups, name = 'eve', subject = '1') =>
      signPersonIn(store, settings.oidc, { subject, name, groups });
    const first = await signIn(['staff', 'it']);
    expect(await authenticateSession(store, first)).toMatchObject({ name: 'eve', role: 'ADMIN', kind: 'PERSON' });
    await signIn(['staff']);
    expect(await authenticateSession(store, first)).toMatchObject({ role: 'VIEWER', groups: ['staff'] });

    await createToken(store, 'default', { name: 'ci', role: 'VIEWER', by: 'test' });
    for (const name of ['eve', 'ci'])
      await expect(signIn(['it'], name, '2')).rejects.toMatchObject({ reason: 'taken' });
    await expect(signIn(['it'], 'owner', '2')).rejects.toMatchObject({ reason: 'name' });

    await expect(signIn(['former'])).rejects.toMatchObject({ reason: 'group' });
    expect(await authenticateSession(store, first)).toBeUndefined();
  });
});
