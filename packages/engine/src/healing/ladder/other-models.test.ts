import { expect, test } from 'vitest';
import { fails, play } from '../../testing/play.ts';

const MODELS = ['a/m', 'b/m', 'c/m'];
const rejecting = ({ output }) => (output.right ? undefined : fails('CHECK_FAILED', 'wrong'));

test('each model of a chain gets its turn', () => {
  const story = play(
    { nodes: { ask: { llm: MODELS, check: true } } },
    { steps: { ask: ({ model }) => ({ right: model === 'c/m' }) }, checks: { ask: rejecting } },
  );
  expect([story.status, story.log.filter((line) => line.endsWith('OTHER_MODEL')).length]).toEqual(['COMPLETED', 2]);
});

test('a model whose answer was rejected does not review the one that replaces it', () => {
  let reviews = 0;
  const story = play(
    { nodes: { ask: { llm: MODELS, check: true } } },
    {
      steps: { ask: ({ model }) => ({ right: model !== 'a/m', confidence: 0.95 }) },
      checks: { ask: rejecting },
      review: (model) => model !== 'a/m' && ++reviews > 2,
      circumstances: { accuracy: { outputs: 10, wrong: 6 } },
    },
  );
  expect([story.status, story.ordered('review').at(-1).models]).toEqual(['COMPLETED', ['c/m']]);
});

test('the parts of a split node are told what a tool has against the whole', () => {
  const story = play(
    {
      nodes: {
        list: { llm: ['a/m'], with: { items: [1, 2, 3, 4] }, split: 'items' },
        save: { needs: ['list'], with: { skus: '=needs.list' } },
      },
    },
    {
      steps: {
        list: ({ piece, feedback }) => (piece.length > 1 ? fails('CONTEXT_OVERFLOW') : [feedback ? 'AB' : 'ab']),
        save: ({ needs }) =>
          needs.list.includes('ab') ? fails('ACTION_FAILED', 'Bad skus.', { status: 422, retryable: false }) : 'saved',
      },
    },
  );
  expect([story.status, story.node('list').output]).toEqual(['COMPLETED', Array(4).fill('AB')]);
  expect(story.log.at(-1)).toBe('1 LOOP_BACK FEEDBACK');
});
