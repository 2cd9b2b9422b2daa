import { revokeToken } from '@reweave/runtime';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { type Served, serve } from '../testing/served.ts';
import { QUEUE_CAPACITY } from './subscriber-queue.ts';

let api: Served;
/** Another server on the same data. */
let other: Served;

beforeAll(async () => {
  api = await serve();
  other = await serve({ directory: api.directory });
});
afterAll(async () => {
  await other.close();
  await api.close();
});

const EVENTS = 'subscription($id: ID!, $after: Int) { runEvents(runId: $id, after: $after) { seq } }';
const seqs = ({ values }) => values.map(({ seq }) => seq);

test("another process's changes are heard, and each mutation once", async () => {
  const runs = await api.subscribe('subscription { runChanged { id status } }');
  const mutations = await api.subscribe('subscription { mutationApplied { id } }');
  const escalations = await api.subscribe('subscription { escalationChanged { status incident { openCount } } }');
  const paused = await other.reach(await other.start('breakable'), 'PAUSED');
  await expect.poll(() => escalations.values).toEqual([{ status: 'OPEN', incident: { openCount: 1 } }]);
  await other.resolve({ id: paused.escalations[0].id, action: 'PROVIDE_OUTPUT', output: { saved: 1 } });
  const run = await other.reach(paused.id, 'COMPLETED', 'mutations { id }');
  await expect.poll(() => runs.values.at(-1)).toEqual({ id: run.id, status: 'COMPLETED' });
  await expect.poll(() => escalations.values.at(-1)).toEqual({ status: 'RESOLVED', incident: { openCount: 0 } });
  await expect.poll(() => mutations.values).toEqual(run.mutations);
});

test('events resume from any number with no gap and no repeat, while the run goes on', async () => {
  const chain = Array.from({ length: 150 }, (_, i) => [
    `n${i}`,
    { needs: [i ? `n${i - 1}` : 'gate'], call: './steps.mjs#load' },
  ]);
  api.write('workflows/long.json', { nodes: { gate: { worker: 'gate' }, ...Object.fromEntries(chain) } });
  const id = await vi.waitFor(() => other.start('long'), 30_000);
  const [{ token }] = await api.ask('mutation { claimTasks(queue: "gate", waitMs: 30000) { token } }');
  const first = await api.subscribe(EVENTS, { id });
  const ahead = await api.subscribe(EVENTS, { id, after: 100 });
  await api.ask('mutation($token: String!) { completeTask(token: $token) }', { token });
  await expect.poll(() => first.values.length).toBeGreaterThan(3);
  first.stop();
  const before = seqs(first);
  const resumed = await api.subscribe(EVENTS, { id, after: before.at(-1) });
  const { seq } = await api.reach(id, 'COMPLETED', 'seq');
  const all = Array.from({ length: seq }, (_, index) => index + 1);
  await expect.poll(() => [...before, ...seqs(resumed)]).toEqual(all);
  await expect.poll(() => seqs(ahead)).toEqual(all.slice(100));
});

test('a token that another process revokes loses its subscriptions', async () => {
  const heard = await api.subscribe(
    'subscription { runChanged { id } }',
    {},
    await api.token('VIEWER', { name: 'leaver' }),
  );
  const kept = await api.subscribe('subscription { runChanged { id } }');
  await revokeToken(other.store, 'leaver', 'test');
  await expect.poll(() => heard.closes).toEqual([4403]);
  const id = await api.start('simple');
  await expect.poll(() => kept.values).toContainEqual({ id });
  expect(heard.values).not.toContainEqual({ id });
});

test('a revoked worker loses its long poll', async () => {
  const worker = await api.token('WORKER', { name: 'retired' });
  const polling = api.ask('mutation { claimTasks(queue: "maths", waitMs: 60000) { token } }', {}, worker);
  await expect.poll(() => api.store.db.workerQueue.count({ where: { name: 'maths' } })).toBe(1);
  await revokeToken(api.store, 'retired', 'test');
  await api.start('outside');
  expect(await polling).toEqual([]);
});

test('a client that stops reading is dropped, and one that reads gets everything', async () => {
  const [slow, reading] = [api.connect(), api.connect()];
  const connected = new Promise((resolve) => slow.client.on('connected', resolve));
  const dropped = await slow.subscribe(
    'subscription { deadLetterChanged { a: message b: message c: message d: message } }',
  );
  const heard = await reading.subscribe('subscription { deadLetterChanged { id } }');
  const socket = await connected;
  socket.pause();
  const record = JSON.stringify({ message: 'x'.repeat(4000), context: {} });
  const letter = {
    at: 1,
    category: 'TOOL',
    mode: 'UNKNOWN',
    fingerprint: 'f',
    retryable: false,
    recovered: false,
    record,
    checksum: '',
  };
  const data = Array.from({ length: QUEUE_CAPACITY + 2000 }, (_, index) => ({ ...letter, id: `letter${index}` }));
  await api.store.db.deadLetter.createMany({ data });
  for (const { id } of data) api.store.changes.publish({ topic: 'deadLetter', id });
  await expect.poll(() => heard.values.length).toBe(data.length);
  socket.resume();
  // On a machine so slow that a ping falls due first, the socket is cut with no code.
  await expect.poll(() => dropped.closes[0]).toBeOneOf([1013, 1006]);
  expect(dropped.values.length).toBeLessThan(2000);
});
