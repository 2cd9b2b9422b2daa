import { expect, test } from 'vitest';
import { blockedOn, fails, play } from '../../testing/play.ts';

const modelsAsked = (story) => [
  ...new Set([
    ...story.events.flatMap(({ type, data }) => (type === 'ModelCalled' ? data.model : [])),
    ...story.ordered('review').flatMap(({ models }) => models),
  ]),
];
const cloud = { fallback: ['cloud/large'], models: { 'cloud/large': { tier: 3 } } };
const wrong = () => fails('INVALID_OUTPUT', 'no', { topic: 'law' });

test('no repair or recommendation reaches for a model that the node does not name', () => {
  const skills = { lawyer: { llm: ['cloud/large'], topics: ['law'] } };
  const story = play({ ...cloud, skills, nodes: { x: { llm: ['local/mini'] } } }, { steps: { x: wrong } });
  expect(modelsAsked(story)).toEqual(['local/mini']);
  expect(story.escalation.recommendations.map(({ action }) => action)).not.toContain('APPLY_PATCH');
  const patch = [{ type: 'REPLACE_NODE', id: 'x', llm: { models: ['cloud/large'] } }];
  expect(() => story.resolve({ action: 'APPLY_PATCH', patch })).toThrow(/may not go to `cloud\/large`/);
});

test("a specialist runs on those of its models that are the node's too", () => {
  const skills = { lawyer: { llm: ['cloud/large', 'local/mini'], topics: ['law'] } };
  const story = play(
    { ...cloud, skills, nodes: { x: { llm: ['local/mini'] } } },
    { steps: { x: wrong, lawyer: () => 'advice' } },
  );
  expect([story.log.includes('3 ADD_NODE SPECIALIZE'), modelsAsked(story)]).toEqual([true, ['local/mini']]);
});

test.each([
  [[], ['local/mini']],
  [['cloud/large'], ['local/mini', 'cloud/large']],
])('with the reviewers %j, a suspect output goes to %j', (reviewers, asked) => {
  const script = { steps: { x: () => ({ confidence: 0.99 }) }, checks: { x: () => fails('CHECK_FAILED') } };
  expect(
    modelsAsked(play({ ...cloud, reviewers, nodes: { x: { llm: ['local/mini'], check: true } } }, script)),
  ).toEqual(asked);
});

test('two nodes that share no model are never merged into one call', () => {
  const nodes = { a: { llm: ['local/mini'] }, b: { llm: ['cloud/large'], needs: ['a'] } };
  const story = play({ nodes }, { steps: { a: () => blockedOn('b') } });
  expect([story.status, story.log.filter((line) => line.includes('MERGE'))]).toEqual(['PAUSED', []]);
});
