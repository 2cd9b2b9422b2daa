import { expect, test } from 'vitest';
import { describeDiff, sideOf } from './diff.ts';
import { node } from './testing/nodes.ts';
import { graphAt, makerOf } from './versions.ts';

const split = {
  before: [node('sum', ['read'])],
  after: [node('sum:1', ['read']), node('sum:2', ['read']), node('sum', ['sum:1', 'sum:2'], { action: 'join' })],
};
const failover = { before: [node('sum:1', ['read'])], after: [node('sum:1', ['read'], { models: ['b/large'] })] };
const retry = { before: [node('read')], after: [node('read')] };

test('a diff reads as sentences', () => {
  expect(describeDiff(split)).toEqual([
    'Adds `sum:1` and `sum:2`.',
    '`sum` now needs `sum:1` and `sum:2`, no longer needs `read`, and joins its parts.',
  ]);
  expect(describeDiff(failover)).toEqual(['`sum:1` asks `b/large` instead of `a/small`.']);
  expect(describeDiff(retry)).toEqual([]);
});

test('each side of a diff has the same neighbours, and marks the nodes and edges that only it has', () => {
  const marks = (side) => sideOf(split, side).map(({ id, change, ownNeeds }) => [id, change, ...ownNeeds].join(' '));
  expect(marks('before')).toEqual(['read same', 'sum same read']);
  expect(marks('after')).toEqual(['read same', 'sum:1 added read', 'sum:2 added read', 'sum changed sum:1 sum:2']);
});

test('every earlier version of a graph follows from the current one and the log', () => {
  const log = [
    { graphVersion: 0, diff: retry },
    { graphVersion: 1, diff: split },
    { graphVersion: 1, diff: { before: [node('read', [], { models: ['b/large'] })], after: [] } },
    { graphVersion: 2, diff: failover },
  ];
  const current = [node('read'), ...failover.after, ...split.after.slice(1)];
  expect(graphAt(current, log, 2)).toEqual(current);
  expect(graphAt(current, log, 1)).toEqual([node('read'), ...split.after]);
  expect(graphAt(current, log, 0)).toEqual([node('read'), ...split.before]);
  expect([0, 1, 2].map((version) => makerOf(log, version))).toEqual([undefined, log[1], log[3]]);
});
