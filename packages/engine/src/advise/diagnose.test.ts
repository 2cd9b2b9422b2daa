import { expect, test } from 'vitest';
import { diagnose } from './diagnose.ts';

const nodes = [
  { id: 'review', models: ['a/m'], confidence: 0.95, minScores: { security: 0.7 } },
  { id: 'tests', needs: ['review'], idempotent: true },
  { id: 'deploy', needs: ['tests'] },
];
const skills = [{ name: 'audit', topics: ['security'], models: ['a/m'] }];

test('a rate limit is waited out', () => {
  expect(diagnose({ nodes, nodeId: 'review', failure: { kind: 'RATE_LIMIT', retryAfterMs: 30_000 } })).toMatchObject({
    diagnosis: { system: 'CRASH', temporal: 'TRANSIENT', decomposition: 'NODE' },
    repair: { level: 1, delayMs: 30_000, mutations: [{ type: 'LOOP_BACK', saga: 'RETRIABLE' }] },
  });
});

test('earlier failures move it up the ladder, and blame moves it to the node that was wrong', () => {
  const failure = { kind: 'ACTION_FAILED', blame: 'review', topic: 'security' };
  const { nodeId, repair } = diagnose({ nodes, skills, nodeId: 'tests', failure, earlierFailures: [failure] });
  expect([nodeId, repair.strategy, repair.mutations.map(({ after }) => after[0].id)]).toEqual([
    'review',
    'SPECIALIZE',
    ['review:audit', 'review'],
  ]);
});

test('a quality vector is a failure if it falls short', () => {
  expect(diagnose({ nodes, nodeId: 'review', scores: { security: 0.2 } }).diagnosis.cognitive).toBe(
    'CONFIDENT_INCORRECT',
  );
  expect(() => diagnose({ nodes, nodeId: 'review', scores: { security: 0.9 } })).toThrow(/Give a `failure`/);
});

test('an action that is not safe to repeat goes to a person', () => {
  const { repair, ladder } = diagnose({ nodes, nodeId: 'deploy', failure: { kind: 'OUTCOME_UNKNOWN' } });
  expect([repair.level, ladder.map(({ level }) => level)]).toEqual([5, [1, 2, 3, 4]]);
});

test.each([
  [{ nodes, nodeId: 'ghost' }, /no node `ghost`/],
  [{ nodes: [{ id: 'a', needs: ['a'] }], nodeId: 'a' }, /cycle: a → a/],
  [{ nodes: [{ id: 'a' }, { id: 'a' }], nodeId: 'a' }, /same id/],
  [{ nodes, nodeId: 'review', failure: { kind: 'OOPS' } }, /failure.kind/],
])('a question that makes no sense is refused', (question, message) => {
  expect(() => diagnose(question)).toThrow(message);
});
