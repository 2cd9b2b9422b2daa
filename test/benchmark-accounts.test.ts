import { expect, onTestFinished, test } from 'vitest';
import { FAULTS } from '../bench/healing/faults.ts';
import { judge, rightOutputs } from '../bench/healing/judge.ts';
import { answerTo } from '../bench/healing/models.ts';
import { orderOf } from '../bench/healing/orders.ts';
import { requestOf } from '../bench/healing/pipeline.ts';
import { openWorld } from '../bench/healing/world.ts';
import { VirtualTime } from '../bench/outages/virtual-time.ts';

/** The healing benchmark's world after a right run, in which the reply to `reserve` was lost. */
async function lostReply() {
  const fault = FAULTS.find(({ name }) => name === 'The reply to a write with an undo is lost');
  const world = await openWorld(fault, 'seed');
  onTestFinished(world.close);
  const account = world.open(1);
  const outputs = structuredClone(rightOutputs(account));
  const post = (action, step, changes) => {
    const fields = fault.steps.find(({ id }) => id === step).request;
    const body = JSON.stringify({ ...requestOf(fields, { input: account.order.input, needs: outputs }), ...changes });
    return fetch(`${world.toolsUrl}/${action}/${step}`, { method: 'POST', body });
  };
  await expect(post('tool', 'reserve')).rejects.toThrow();
  for (const step of ['ship', 'charge']) await post('tool', step);
  return { post, outputs, verdict: () => judge(account, { status: 'finished', outputs }) };
}

test('a write that is sent again counts as repeated, unless it was undone', async () => {
  const { post, verdict } = await lostReply();
  await post('tool', 'reserve');
  expect(verdict()).toMatchObject({ outcome: 'wrong', repeated: 1 });
  await post('undo', 'reserve');
  expect(verdict()).toMatchObject({ outcome: 'right', repeated: 0 });
});

test('a finished run is wrong if a write is missing or was made from a wrong value', async () => {
  const { post, verdict } = await lostReply();
  await post('undo', 'reserve');
  expect(verdict().outcome).toBe('wrong');
  await post('tool', 'reserve', { dueDate: '2031-01-01' });
  expect(verdict().outcome).toBe('wrong');
});

test('a finished run is wrong if any one value of any output is', async () => {
  const { outputs, verdict } = await lostReply();
  for (const holder of Object.values(outputs).flat()) {
    for (const [key, value] of Object.entries(holder)) {
      holder[key] = value + 1;
      expect(verdict().outcome, key).toBe('wrong');
      holder[key] = value;
    }
  }
  expect(verdict().outcome).toBe('right');
});

test('a stand-in changes its answer only for what its prompt tells it', () => {
  const { input, country } = orderOf('seed', 1);
  const answer = (more) =>
    JSON.parse(answerTo('header', `${input.letter}\n${more}`, { habits: ['country'], lacksZones: true }));
  const idle = ['<feedback>\nPut it right.\n</feedback>', 'country must match ^.+$', 'sku must match ^[A-Z]{2}$'];
  for (const words of idle) expect(answer(words)).toEqual(answer(''));
  expect(answer('').country).toBe(country.name);
  expect(answer('country must match ^[A-Z]{2}$').country).toBe(country.code);
  expect(answer(`{"${country.code}": 99}`).zone).toBe(99);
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
