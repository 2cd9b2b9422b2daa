import { existsSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { project } from '../../files/testing/project.ts';
import { Deadline } from '../failures.ts';
import { Stop } from '../stop.ts';
import { CallThreads } from './pool.ts';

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
export const stray = () => { Promise.reject(new TypeError('private')); return ++calls; };
`;

function pool(source = STEPS) {
  const { at, write } = project({ 's.mjs': source });
  const strays = [];
  const threads = new CallThreads((description) => strays.push(description));
  onTestFinished(() => threads.close());
  const call = (name, runId = name, input = {}) => {
    const stop = new Stop();
    const context = { runId, nodeId: name, input, needs: {} };
    const ended = threads.run({
      file: at('s.mjs'),
      stamp: '1',
      name,
      context,
      workflow: 'w',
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
  const { call, outputOf } = pool();
  const bystander = call('wait');
  await bystander.begun();
  const culprit = call(name);
  await culprit.begun();
  expect(await outputOf('count')).toBe(1);
  culprit.timeOut();
  expect(await culprit).toEqual({ type: 'aborted', started: true });
  expect(await bystander).toMatchObject({ type: 'cutOff', started: true });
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
  const home = await outputOf('where');
  const bystander = call('wait');
  for (const name of ['heed', 'hang']) {
    expect(await outputOf('where')).toBe(home);
    const slow = call(name);
    await slow.begun();
    slow.timeOut();
    expect(await slow).toEqual({ type: 'aborted', started: true });
  }
  expect(await outputOf('where')).not.toBe(home);
  raise('go');
  expect(await bystander).toMatchObject({ type: 'returned', json: String(home) });
});
