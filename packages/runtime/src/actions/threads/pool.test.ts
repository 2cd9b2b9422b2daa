import { existsSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { project } from '../../files/testing/project.ts';
import { Deadline } from '../failures.ts';
import { Stop } from '../stop.ts';
import { holdClock, holdTimeouts } from '../testing/held-time.ts';
import { CallThreads } from './pool.ts';

/** How long a lane gives a function to end once its signal is aborted. */
const GRACE_MS = 500;

const STEPS = `
import { existsSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { threadId } from 'node:worker_threads';
const at = (name) => new URL(name, import.meta.url);
const until = async (name) => { while (!existsSync(at(name))) await sleep(5); };
const begin = ({ runId }) => writeFileSync(at(runId), '');
let calls = 0;
export const count = () => ++calls;
export const echo = ({ input }) => input;
export const where = () => threadId;
export const wait = async (c) => { begin(c); await until('go'); return threadId; };
export const exit = async () => { await sleep(1); process.exit(3); };
export const exitLater = () => void until('late').then(() => process.exit(4));
export const spin = async (c) => { await sleep(1); begin(c); for (;;); };
export const starve = async (c) => { begin(c); for (;;) await 0; };
export const hang = (c) => { begin(c); return new Promise(() => {}); };
export const heed = (c) => { begin(c); return sleep(1e6, 0, { signal: c.signal }); };
const hold = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
export const slow = (c) => { begin(c); hold(30); return ++calls; };
export const block = (c) => { begin(c); while (!existsSync(at('go'))) hold(5); };
export const stray = () => { Promise.reject(new TypeError('private')); return ++calls; };
`;

/** No thread counts as stalled until `releaseClock`, as one that a busy machine keeps waiting would lose its calls. */
function pool(source = STEPS) {
  const releaseClock = holdClock();
  const { at, write } = project({ 's.mjs': source, 'never.mjs': 'await new Promise(() => {});' });
  const strays = [];
  const threads = new CallThreads((description) => strays.push(description));
  onTestFinished(() => threads.close());
  const call = (name, runId = name, input = {}, { workflow = 'w', file = 's.mjs' } = {}) => {
    const stop = new Stop();
    const context = { runId, nodeId: name, input, needs: {} };
    const ended = threads.run({
      file: at(file),
      stamp: '1',
      imports: new Map(),
      name,
      context,
      workflow,
      stop,
    });
    return Object.assign(ended, {
      begun: () => expect.poll(() => existsSync(at(runId))).toBe(true),
      timeOut: () => stop.abort(new Deadline('Too late')),
    });
  };
  return {
    call,
    strays,
    releaseClock,
    raise: (name) => write(name, ''),
    outputOf: async (...args) => JSON.parse((await call(...args)).json),
  };
}

test('calls share their module, get their own input, and outlive a dropped promise', async () => {
  const { outputOf, strays } = pool();
  const counts = await Promise.all([outputOf('count', 'a'), outputOf('stray', 'b'), outputOf('count', 'c')]);
  expect(counts.toSorted()).toEqual([1, 2, 3]);
  const inputs = Array.from({ length: 40 }, (_, n) => ({ n }));
  const twice = [...inputs, ...inputs.toReversed(), null, 'text'];
  expect(await Promise.all(twice.map((input) => outputOf('echo', 'a', input)))).toEqual(twice);
  expect(strays).toEqual([expect.stringMatching(/uncaught TypeError\.\n.*s\.mjs/)]);
  expect(strays[0]).not.toContain('private');
});

test('a function that exits is told from its bystander, and cuts off no other', async () => {
  const { call, raise } = pool();
  const first = call('wait', 'first');
  await first.begun();
  expect(await call('exit')).toEqual({ type: 'fatal', cause: 'called process.exit(3)', started: true });
  expect(await first).toMatchObject({ type: 'cutOff', started: true });

  const second = call('wait', 'second');
  await second.begun();
  expect((await call('exit', 'another run')).type).toBe('fatal');
  raise('go');
  expect((await second).type).toBe('returned');
});

test('an exit from a call that has returned is blamed on nobody, and those it cut off then run alone', async () => {
  const { call, raise, outputOf } = pool();
  await call('exitLater');
  const bystander = call('wait');
  await bystander.begun();
  raise('late');
  expect(await bystander).toMatchObject({ type: 'cutOff', started: true });
  raise('go');
  expect(await outputOf('wait')).not.toBe(await outputOf('where'));
});

test('a module that exits as it loads fails each of its calls', async () => {
  const { call } = pool('process.exit(5);');
  const fatal = { type: 'fatal', cause: 'called process.exit(5)', started: false };
  expect(await Promise.all([call('a'), call('b')])).toEqual([fatal, fatal]);
});

test.each(['spin', 'starve'])('%s holds up no other run, and is stopped at its timeout', async (name) => {
  const { call, outputOf, releaseClock } = pool();
  const bystander = call('wait');
  await bystander.begun();
  const culprit = call(name);
  await culprit.begun();
  releaseClock();
  expect(await outputOf('count')).toBe(1);
  culprit.timeOut();
  expect(await culprit).toEqual({ type: 'aborted', started: true });
  expect(await bystander).toMatchObject({ type: 'cutOff', started: true });
});

test('a pause of the whole process moves no call away from its module', async () => {
  const { call, raise, outputOf } = pool();
  const clock = vi.mocked(performance.now);
  const lookedAgain = () => {
    clock.mockClear();
    return expect.poll(() => clock.mock.calls.length).toBeGreaterThan(3);
  };
  await outputOf('count');
  await call('block').begun();
  const waiting = outputOf('count');
  await lookedAgain();
  clock.mockReturnValue(performance.now() + 60_000);
  await lookedAgain();
  raise('go');
  expect(await waiting).toBe(2);
});

test("a workflow's calls pass another's backlog, and share its module", async () => {
  const { call, raise, outputOf } = pool();
  // The backlog stands still until the other calls are sent, and never gets to its end.
  const gates = { 1: 'block', 60: 'spin' };
  const backlog = Array.from({ length: 100 }, (_, run) => call(gates[run] ?? 'slow', `busy ${run}`));
  await backlog[1].begun();
  const counting = Array.from({ length: 50 }, () => outputOf('count', 'a', {}, { workflow: 'quiet' }));
  raise('go');
  const counts = await Promise.all(counting);
  expect(Math.min(...counts)).toBeGreaterThan(1);
  expect(Math.max(...counts)).toBeLessThan(100);
  backlog[99].timeOut();
  expect(await backlog[99]).toMatchObject({ type: 'cutOff', started: false });
});

test('a workflow that blocks every thread that it gets, while modules load, leaves one to the others', async () => {
  const { call, raise, outputOf, releaseClock } = pool();
  releaseClock();
  call('f', 'loading', {}, { file: 'never.mjs' });
  const busy = ['a', 'b', 'c', 'd'].map((run) => call('block', run));
  expect(await outputOf('count', 'e', {}, { workflow: 'quiet' })).toBe(1);
  raise('go');
  await Promise.all(busy);
});

test('a timeout that passes while another function holds the thread is not the fault of its step', async () => {
  const { call } = pool();
  const bystander = call('wait');
  await bystander.begun();
  await call('spin').begun();
  const queued = call('count');
  for (const kept of [bystander, queued]) kept.timeOut();
  expect(await Promise.all([bystander, queued])).toMatchObject([
    { type: 'cutOff', started: true },
    { type: 'cutOff', started: false },
  ]);
});

test('a function that heeds its signal keeps its thread, and one that hangs loses it once the others are done', async () => {
  const { call, raise, outputOf } = pool();
  const pass = holdTimeouts(GRACE_MS);
  const home = await outputOf('where');
  const bystander = call('wait');
  for (const name of ['heed', 'hang']) {
    expect(await outputOf('where')).toBe(home);
    const slow = call(name);
    await slow.begun();
    slow.timeOut();
    // Messages are read in order, so by this answer the thread has heard of the timeout.
    await outputOf('echo');
    if (name === 'hang') pass(GRACE_MS);
    expect(await slow).toEqual({ type: 'aborted', started: true });
  }
  expect(await outputOf('where')).not.toBe(home);
  raise('go');
  expect(await bystander).toMatchObject({ type: 'returned', json: String(home) });
});
