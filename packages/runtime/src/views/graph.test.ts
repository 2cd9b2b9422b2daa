import { expect, test } from 'vitest';
import { applyDiffs, graphDiffView } from './graph.ts';

const node = (id, ...needs) => ({ id, needs, method: { action: { type: 'worker', queue: 'q' } } });
const edges = (nodes) => nodes.map(({ id, needs }) => `${id}<${needs}`);

const changes = [
  { before: [], after: [node('constructor')] },
  { before: [node('a')], after: [node('a', 'constructor')] },
  { before: [node('constructor')], after: [node('constructor', 'b')] },
  { before: [node('c')], after: [] },
];

test('changes add, replace in place and remove', () => {
  expect(edges(applyDiffs([node('a'), node('b'), node('c')], changes))).toEqual([
    'a<constructor',
    'b<',
    'constructor<b',
  ]);
});

test('a node that a repair adds and then changes is not in its before', () => {
  const { before, after } = graphDiffView(changes);
  expect([edges(before), edges(after)]).toEqual([
    ['a<', 'c<'],
    ['a<constructor', 'constructor<b'],
  ]);
});
