import { expect, test } from 'vitest';
import { Slots } from './slots.ts';

test('workflows take turns for a slot, and a call that gives up loses only its own', async () => {
  const slots = new Slots(1);
  const [wanted, unwanted] = [new AbortController(), new AbortController()];
  const served = [];
  const call = async (name: string, { signal } = wanted) => {
    if (!(await slots.take(signal, name[0]))) return;
    served.push(name);
    slots.give();
  };
  const calls = [...['a1', 'a2', 'a3', 'a4'].map((name) => call(name)), call('b1', unwanted), call('b2'), call('c1')];
  unwanted.abort();
  await Promise.all(calls);
  expect(served).toEqual(['a1', 'a2', 'b2', 'c1', 'a3', 'a4']);
});
