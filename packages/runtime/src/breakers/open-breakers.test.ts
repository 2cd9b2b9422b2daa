import { breakerRef, ReweaveError } from '@reweave/engine';
import { expect, it, onTestFinished, vi } from 'vitest';
import { scratchDirectory, scratchStore } from '../store/testing/scratch-store.ts';
import { openBreakers } from './open-breakers.ts';

const provider = breakerRef('PROVIDER', 'p');
const model = breakerRef('MODEL', 'p/m');
const operator = { by: 'operator', reason: 'Maintenance.' };
const failureOf = ({ id, scope }) => ({ kind: 'SERVER_ERROR', message: 'Down.', breakerId: id, countedAgainst: scope });

/** Two on one directory behave as two processes. */
async function opened({
  dataDirectory = scratchDirectory(),
  cooldownMs = 600_000,
  leaseMs = 600_000,
  retentionMs = 1e9,
} = {}) {
  const store = await scratchStore({ dataDirectory });
  const breakers = await openBreakers(store, { breaker: { threshold: 5, cooldownMs }, leaseMs, retentionMs });
  onTestFinished(() => breakers.close());
  const fail = async (times, ref = provider, refs = [ref]) => {
    for (let count = 0; count < times; count += 1) (await breakers.admit(refs)).permit.fail(failureOf(ref));
  };
  const rows = (table) => store.database.query(`SELECT * FROM "${table}" ORDER BY 1, 2`);
  return { dataDirectory, store, breakers, fail, rows };
}

it('survives a restart, with its last error, history and traffic', async () => {
  const first = await opened();
  (await first.breakers.admit([provider, model])).permit.succeed();
  await first.fail(5, provider, [provider, model]);
  await first.breakers.close();

  const { breakers, rows } = await opened(first);
  expect((await breakers.admit([provider, model])).refusal).toMatchObject({
    kind: 'CIRCUIT_OPEN',
    breakerId: provider.id,
  });
  expect(await rows('Breaker')).toMatchObject([
    { id: model.id, state: 'CLOSED', consecutiveFailures: 0 },
    { id: provider.id, state: 'OPEN', consecutiveFailures: 5, lastError: 'Down.', probeAt: expect.any(Number) },
  ]);
  expect(await rows('BreakerChange')).toMatchObject([{ fromState: 'CLOSED', toState: 'OPEN' }]);
  const traffic = await rows('BreakerTraffic');
  const total = ({ id }, column) => traffic.reduce((sum, row) => sum + (row.breakerId === id ? row[column] : 0), 0);
  expect([total(provider, 'calls'), total(provider, 'errors'), total(model, 'calls'), total(model, 'errors')]).toEqual([
    6, 5, 6, 5,
  ]);
});

it('spends no query and no row on nodes that never fail', async () => {
  const { breakers, store, rows } = await opened();
  const spies = [vi.spyOn(store.database, 'query'), vi.spyOn(store.database, 'writing')];
  for (let node = 0; node < 1_000; node += 1) (await breakers.admit([breakerRef('NODE', `n${node}`)])).permit.succeed();
  await breakers.close();
  for (const spy of spies) expect(spy).not.toHaveBeenCalled();
  expect(await rows('Breaker')).toEqual([]);
});

it('adds up the failures of two processes', async () => {
  const one = await opened();
  const two = await opened(one);
  await Promise.all([one.fail(3), two.fail(2)]);
  await expect.poll(() => [one, two].map(({ breakers }) => breakers.stateOf(provider.id))).toEqual(['OPEN', 'OPEN']);
  expect(await one.rows('BreakerChange')).toHaveLength(1);
});

it('admits a single probe across two stores, and tells the other when it has ended', async () => {
  const one = await opened();
  await one.breakers.set(provider, 'HALF_OPEN', operator);
  const two = await opened(one);
  const admissions = await Promise.all(
    [one, two, one, two, one, two].map(({ breakers }) => breakers.admit([provider])),
  );
  const permits = admissions.flatMap(({ permit }) => permit ?? []);
  expect(permits).toHaveLength(1);

  permits[0].succeed();
  await Promise.all(admissions.map(({ probeEnded }) => probeEnded?.(new AbortController().signal)));
  expect([one, two].map(({ breakers }) => breakers.stateOf(provider.id))).toEqual(['CLOSED', 'CLOSED']);
});

it('stores and publishes half-open when the cooldown ends, with no traffic', async () => {
  const { store, fail, rows } = await opened({ cooldownMs: 100 });
  const published = [];
  store.changes.subscribe((change) => published.push(change));
  await fail(5);
  await expect
    .poll(async () => (await rows('BreakerChange')).map(({ toState }) => toState))
    .toEqual(['OPEN', 'HALF_OPEN']);
  expect(published).toContainEqual({ topic: 'breaker', id: provider.id });
});

it("keeps a slow probe alive, and counts a dead process's probe as failed", async () => {
  const holder = await opened({ cooldownMs: 50, leaseMs: 150 });
  // The time moves only after each renewal, as a pause of this process would outlast the lease.
  let now = Date.now();
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  await holder.breakers.set(provider, 'HALF_OPEN', operator);
  await holder.breakers.admit([provider]);
  for (let round = 0; round < 4; round += 1) {
    now += 100;
    await expect.poll(() => holder.rows('Breaker')).toMatchObject([{ state: 'HALF_OPEN', probeExpiresAt: now + 150 }]);
  }
  await holder.breakers.close();
  expect(await holder.rows('BreakerChange')).toHaveLength(1);

  const { rows } = await opened({ ...holder, cooldownMs: 600_000 });
  now += 150;
  await expect
    .poll(async () => (await rows('Breaker'))[0])
    .toMatchObject({ state: 'OPEN', reason: 'The probe never returned.' });
});

it('goes on while the store is unavailable, and stores it all afterwards', async () => {
  const { store, breakers, fail, rows } = await opened();
  const writing = vi.spyOn(store.database, 'writing').mockRejectedValue(new ReweaveError('UNAVAILABLE', 'Locked.'));
  await fail(5);
  expect(await breakers.admit([provider])).toHaveProperty('refusal');
  await breakers.halfOpen([provider], 'Restructured.');
  (await breakers.admit([provider])).permit.succeed();
  writing.mockRestore();
  await expect
    .poll(async () => (await rows('BreakerChange')).map(({ toState }) => toState))
    .toEqual(['OPEN', 'HALF_OPEN', 'CLOSED']);
});

it('records who forced it and why, and refuses an id that it does not know', async () => {
  const { breakers, fail, rows } = await opened();
  await fail(1);
  await breakers.set(provider.id, 'OPEN', operator);
  expect(await rows('Breaker')).toMatchObject([
    { state: 'OPEN', changedBy: 'operator', reason: 'Maintenance.', probeAt: null },
  ]);
  await expect(breakers.set('provider:nobody', 'OPEN', operator)).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

it('prunes old traffic and history, and the node breakers that have gone quiet', async () => {
  const before = await opened();
  await before.fail(1, breakerRef('NODE', 'n'));
  await before.breakers.set(provider, 'OPEN', operator);
  await before.breakers.close();

  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'Date'], now: Date.now() + 2 * 86_400_000 });
  onTestFinished(() => void vi.useRealTimers());
  const { rows } = await opened({ ...before, retentionMs: 86_400_000 });
  vi.advanceTimersByTime(10 * 60_000);
  vi.useRealTimers();
  await expect.poll(() => rows('Breaker')).toMatchObject([{ id: provider.id }]);
  await expect.poll(() => Promise.all([rows('BreakerChange'), rows('BreakerTraffic')])).toEqual([[], []]);
});
