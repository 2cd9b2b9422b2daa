import { expect, test } from 'vitest';
import { node } from '../graph/testing/nodes.ts';
import { runLook } from '../runs/run-look.ts';
import { drawRun } from './draw-run.ts';
import { mergeNodes } from './merge-nodes.ts';

const live = (definition, status, knockOnOf = null) => ({ id: definition.id, definition, status, knockOnOf });

const run = {
  standing: [],
  nodes: [
    live(node('review', ['expert']), 'RUNNING'),
    live(node('test', ['review']), 'FAILED', 'review'),
    { ...live(node('publish'), 'WAITING'), waitsFor: { kind: 'PERSON' } },
    live(node('expert'), 'COMPLETED'),
  ],
  escalations: [{ nodeId: 'publish', kind: 'APPROVAL', status: 'OPEN' }],
  mutations: [
    { type: 'ADD_NODE', nodeId: 'review', graphVersion: 1, diff: { before: [], after: [node('expert')] } },
    {
      type: 'ADD_EDGE',
      nodeId: 'review',
      graphVersion: 2,
      diff: { before: [node('review')], after: [node('review', ['expert'])] },
    },
  ],
};

const marks = (nodes) =>
  nodes.map(({ id, status, cause, repair, addedNeeds }) =>
    [id, status, cause, repair, ...addedNeeds].filter(Boolean).join(', '),
  );

test('the node that was wrong is the root cause, the one that noticed is a knock-on, and an approval is neither', () => {
  expect(marks(drawRun(run))).toEqual([
    'review, RUNNING, Root cause, expert',
    'test, FAILED, Knock-on',
    'publish, WAITING',
    'expert, COMPLETED, Added',
  ]);
});

test.each([
  ['COMPLETED', true, 'Repaired'],
  ['COMPLETED', false, undefined],
  ['PENDING', null, undefined],
  ['FAILED', true, undefined],
])('a %s node, whose repair helped: %s, is marked %s', (status, helped, mark) => {
  const mutations = [{ type: 'LOOP_BACK', nodeId: 'a', helped, graphVersion: 0, diff: { before: [], after: [] } }];
  expect(drawRun({ ...run, nodes: [live(node('a'), status)], mutations })[0].repair).toBe(mark);
});

test('an earlier version shows only the repairs made by then, and no status', () => {
  expect(marks(drawRun(run, 0))).toEqual(['review', 'test', 'publish']);
  expect(marks(drawRun(run, 1))).toEqual(['review', 'test', 'publish', 'expert, Added']);
});

test('changed nodes keep their places, and removed ones go', () => {
  const merged = mergeNodes(
    [{ id: 'a' }, { id: 'b' }, { id: 'c' }],
    [{ id: 'd' }, { id: 'b', removed: true }, { id: 'a', status: 'FAILED' }],
  );
  expect(merged).toEqual([{ id: 'a', status: 'FAILED' }, { id: 'c' }, { id: 'd' }]);
});

test('a run that is retrying or waiting never looks healthy', () => {
  const looks = [
    [0, 0],
    [1, 0],
    [1, 1],
  ].map(([retryingCount, waitingCount]) => runLook({ status: 'EXECUTING', standing: [], retryingCount, waitingCount }));
  expect(looks.map(({ label, tone }) => `${label} ${tone}`)).toEqual(['Running busy', 'Retrying warn', 'Waiting warn']);
});
