import { expect, test } from 'vitest';
import { ratioInterval, shareInterval } from '../bench/real/intervals.ts';
import { judge } from '../bench/real/judge.ts';
import { KINDS } from '../bench/real/kinds.ts';
import { MODELS } from '../bench/real/models.ts';
import { play, SYSTEMS } from '../bench/real/play.ts';
import { tasksOf } from '../bench/real/tasks.ts';

test('every right answer passes its gate, and the judge reads each value of it', () => {
  for (const task of tasksOf('test', { extraction: 30, booking: 30, long: 30 })) {
    const verdictOf = (answer) => judge(task, { answer }, { bookings: [answer] });
    expect([KINDS[task.kind].complaints(task.right, task.material), verdictOf(task.right)]).toEqual([[], 'right']);
    for (const key of Object.keys(task.right))
      expect(verdictOf(Object.assign(structuredClone(task.right), { [key]: 'other' }))).toBe('wrong');
  }
});

test('a booking counts only if the API holds it once', () => {
  const [task] = tasksOf('test', { booking: 1 });
  const verdicts = [[], [task.right, task.right]].map((bookings) => judge(task, { answer: task.right }, { bookings }));
  expect(verdicts).toEqual(['gave up', 'wrong']);
});

test('all systems ask the same first question, and none gets a call past the budget', async () => {
  const [task] = tasksOf('test', { booking: 1 });
  const usage = { prompt_tokens: 490, completion_tokens: 10, total_tokens: 500 };
  const draws = [];
  const ask = async ({ model }, draw) => {
    draws.push(draw);
    const content = JSON.stringify({ ...task.right, ...(model === MODELS[0] && { date: 'soon' }) });
    return { status: 200, body: { choices: [{ finish_reason: 'stop', message: { content } }], usage } };
  };
  const results = [];
  for await (const result of play([task], { ask })) results.push(result);
  const outcomes = SYSTEMS.map((system) => results[0].outcomes[system]);
  expect(outcomes.map(({ verdict, tokens }) => `${verdict} ${tokens}`)).toEqual([
    'gave up 500',
    'gave up 1500',
    'right 1500',
    'right 1500',
    'right 1500',
  ]);
  for (const { calls } of outcomes) expect(calls[0].question).toEqual(outcomes[0].calls[0].question);
  expect(draws.slice(0, 4)).toEqual([1, 1, 2, 3].map((repetition) => `${task.id}/${repetition}`));
  for (const { calls } of outcomes.slice(3))
    expect(calls[1].question.messages.at(-1).content).toContain('"soon" is not a day');
});

test('intervals', () => {
  expect(shareInterval(10, 100)).toEqual([expect.closeTo(0.0552, 3), expect.closeTo(0.1744, 3)]);
  expect(ratioInterval(Array.from({ length: 20 }, (_, place) => [place < 5, place < 5]))).toEqual([1, 1]);
});
