import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchDirectory, scratchStore } from '../store/testing/scratch-store.ts';
import * as access from './index.ts';

const ana = { name: 'ana', role: 'OPERATOR', by: 'root' };

test('a token names its tenant, and no secret is stored', async () => {
  const dataDirectory = scratchDirectory();
  const store = await scratchStore({ dataDirectory }, 'team_a-1');
  const { token, secret } = await access.createToken(store, store.tenant, ana);
  const secrets = [
    secret,
    await access.openSession(store, store.tenant, token),
    await access.createSignInCode(store, store.tenant),
  ];
  expect(secrets.map(access.tenantOf)).toEqual(['team_a-1', 'team_a-1', 'team_a-1']);
  expect(await access.authenticate(store, secret)).toMatchObject({ name: 'ana', role: 'OPERATOR' });
  const folder = join(dataDirectory, store.tenant);
  const stored = readdirSync(folder)
    .map((name) => readFileSync(join(folder, name), 'latin1'))
    .join();
  expect(stored).toContain(token.id);
  for (const text of secrets) expect(stored).not.toContain(text.slice(-48));
});

test('revoking ends the token and its sessions, frees its name, and is on record', async () => {
  const store = await scratchStore();
  const { token, secret } = await access.createToken(store, 'default', ana);
  const cookie = await access.openSession(store, 'default', token);
  await expect(access.createToken(store, 'default', { ...ana, name: ' ana ' })).rejects.toMatchObject({
    code: 'CONFLICT',
  });
  const revoked = await access.revokeToken(store, 'ana', 'root');
  expect(await access.revokeToken(store, token.id, 'other')).toEqual(revoked);
  expect([await access.authenticate(store, secret), await access.authenticateSession(store, cookie)]).toEqual([
    undefined,
    undefined,
  ]);
  await access.createToken(store, 'default', ana);
  const trail = await store.db.auditEntry.findMany({ where: { subject: token.id } });
  expect(trail.map(({ by, action }) => `${by} ${action}`).sort()).toEqual([
    'ana signIn',
    'root createToken',
    'root revokeToken',
  ]);
});

test.each(['', '  ', 'two\nlines', 'x'.repeat(101), 'Reweave', 'owner'])('the name %j is refused', async (name) => {
  await expect(access.createToken(await scratchStore(), 'default', { ...ana, name })).rejects.toMatchObject({
    code: 'BAD_USER_INPUT',
  });
});

test('a sign-in code works once, and is not itself a cookie or a token', async () => {
  const store = await scratchStore();
  const code = await access.createSignInCode(store, 'default');
  expect([await access.authenticateSession(store, code), await access.authenticate(store, code)]).toEqual([
    undefined,
    undefined,
  ]);
  const cookies = await Promise.all([1, 2, 3].map(() => access.redeemSignInCode(store, 'default', code)));
  const [cookie, ...others] = cookies.filter(Boolean);
  expect(others).toEqual([]);
  expect(await access.authenticateSession(store, cookie)).toMatchObject({ name: 'owner', role: 'ADMIN' });
  expect(await access.redeemSignInCode(store, 'default', cookie)).toBeUndefined();
});

test('codes and sessions expire', async () => {
  const store = await scratchStore();
  const { token } = await access.createToken(store, 'default', ana);
  const [cookie, code] = [
    await access.openSession(store, 'default', token),
    await access.createSignInCode(store, 'default'),
  ];
  await store.db.session.updateMany({ data: { expiresAt: Date.now() - 1 } });
  expect(await access.authenticateSession(store, cookie)).toBeUndefined();
  expect(await access.redeemSignInCode(store, 'default', code)).toBeUndefined();
});

test('of the audit trail, only old starts are pruned', async () => {
  const store = await scratchStore();
  for (const action of ['startRun', 'cancelRun']) await access.audit(store, { by: 'ana', action, subject: 'run' });
  await access.pruneAuditTrail(store, Date.now() - 3_600_000);
  expect(await store.db.auditEntry.count()).toBe(2);
  await access.pruneAuditTrail(store, Date.now() + 1);
  expect(await store.db.auditEntry.findMany()).toMatchObject([{ action: 'cancelRun' }]);
});
