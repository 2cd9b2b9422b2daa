import { expect, test } from 'vitest';
import { admissionOf } from '../index.ts';
import { fails, inTurn, play, Story } from '../testing/play.ts';

const started = (budget, nodes = { a: { llm: ['a/m', 'b/m'] }, b: { llm: ['a/m'] } }) => {
  const story = new Story({ budget, nodes });
  const call = (nodeId, model, size, after) =>
    story.give({ type: 'calling', nodeId, purpose: 'ACTION', model, prompt: '', size, after });
  return { story, call };
};

test('calls that set no maxTokens start one at a time, unless the budget covers the longest answers', () => {
  expect(started({ tokens: 50_000 }).story.ordered('perform')).toHaveLength(1);
  expect(started({ tokens: 500_000 }).story.ordered('perform')).toHaveLength(2);
});

test('a call waits for the reservations in its way, and is refused only if it could never fit', () => {
  const { story, call } = started({ tokens: 500_000 });
  const admission = (inputTokens) =>
    admissionOf(story.state, 'b', { size: { inputTokens, outputTokens: 100 }, isHedge: false });
  call('a', 'a/m', { inputTokens: 300_000, outputTokens: 100 });
  expect([100_000, 300_000, 600_000].map(admission)).toEqual(['start', 'wait', 'refuse']);
  story.give({ type: 'called', nodeId: 'a', attempt: 1, usage: { inputTokens: 1000, outputTokens: 1, usd: 0 } });
  expect(admission(300_000)).toBe('start');
});

test('after a hedge in which the second model fails and the first answers, the first is the author', () => {
  const { story, call } = started({}, { a: { llm: ['a/m', 'b/m'] } });
  call('a', 'a/m');
  call('a', 'b/m', undefined, { model: 'a/m', failure: { kind: 'TIMEOUT', message: 'slow' } });
  story.give({ type: 'called', nodeId: 'a', attempt: 2, failure: { kind: 'SERVER_ERROR', message: 'down' } });
  story.give({ type: 'called', nodeId: 'a', attempt: 1 });
  const rejection = { kind: 'INVALID_OUTPUT', message: 'no' };
  story.give({ type: 'performed', nodeId: 'a', outcome: { type: 'output', output: 1, rejection } });
  expect(story.node('a').attempts.map(({ failure }) => failure.kind)).toEqual(['INVALID_OUTPUT', 'SERVER_ERROR']);
  expect(story.mutations.at(-1).model).toBe('a/m');
});

test('each try is told the last complaint', () => {
  const complaints = ['one', 'two', 'three'].map((message) => fails('INVALID_OUTPUT', message));
  const story = play({ nodes: { a: { llm: ['a/m'] } } }, { steps: { a: inTurn(...complaints, 'fine') } });
  expect(story.ordered('perform').map(({ job }) => [job.feedback, job.rejected])).toEqual([
    [undefined, undefined],
    ['one', 'garbage'],
    ['two', undefined],
    ['three', undefined],
  ]);
});
