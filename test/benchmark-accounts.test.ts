import { expect, onTestFinished, test } from 'vitest';
import { FAULTS } from '../bench/healing/faults.ts';
import { judge } from '../bench/healing/judge.ts';
import { planTrial } from '../bench/healing/trial.ts';
import { rightValues } from '../bench/healing/truth.ts';
import { openWorld } from '../bench/healing/world.ts';
import { VirtualTime } from '../bench/outages/virtual-time.ts';

const TASKS = [
  { id: 'a', parents: [] },
  { id: 'b', parents: ['a'] },
  { id: 'c', parents: ['b'] },
];

/** The healing benchmark's world, in which `b` is a write whose first reply is lost. */
async function lostReply() {
  const fault = FAULTS.find(({ name }) => name === 'Reply lost after a write that has an undo');
  const trial = planTrial(TASKS, fault, 'seed');
  const world = await openWorld(trial);
  onTestFinished(world.close);
  const outputs = new Map([...rightValues(trial)].map(([id, value]) => [id, { value }]));
  const post = (path, a = outputs.get('a')) =>
    fetch(world.toolsUrl + path, { method: 'POST', body: JSON.stringify({ id: 'b', needs: { a } }) });
  await expect(post('/tool')).rejects.toThrow();
  return { post, outputs, verdict: () => judge(trial, { status: 'finished', outputs }, world) };
}

test('a write that is sent again counts as repeated, unless it was undone', async () => {
  const { post, verdict } = await lostReply();
  await post('/tool');
  expect(verdict()).toMatchObject({ repeated: 1 });
  await post('/undo');
  expect(verdict()).toMatchObject({ right: 1, repeated: 0 });
});

test('a finished run is wrong if a write is missing or was made from a wrong value', async () => {
  const { post, verdict } = await lostReply();
  await post('/undo');
  expect(verdict()).toMatchObject({ right: 0, wrong: 1 });
  await post('/tool', { value: 1 });
  expect(verdict()).toMatchObject({ right: 0, wrong: 1 });
});

test('a finished run is wrong if one output is', async () => {
  const { outputs, verdict } = await lostReply();
  outputs.set('c', { value: 1 });
  expect(verdict()).toMatchObject({ right: 0, wrong: 1 });
});

test('virtual time stands still while work is pending', async () => {
  const time = new VirtualTime(0);
  const seen = [];
  time.setTimeout(() => seen.push(time.now()), 20);
  time.clearTimeout(time.setTimeout(() => seen.push('cleared'), 15));
  time.setTimeout(async () => {
    for (let turn = 0; turn < 10; turn += 1) await new Promise(setImmediate);
    seen.push(time.now());
  }, 10);
  await time.advanceTo(100);
  expect(seen).toEqual([10, 20]);
});
