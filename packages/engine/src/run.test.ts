import { describe, expect, test } from 'vitest';
import { findCycle, healingAdvice, nodeStatusOf } from './index.ts';
import { fails, inTurn, play, Story } from './testing/play.ts';
import { sketch } from './testing/sketch.ts';

const flying = (story) => story.due.flatMap(({ job }) => job?.node.id ?? []);
const at = (id) => (command) => command.job?.node.id === id;
const keysOf = (story, id) =>
  story
    .ordered('perform')
    .filter(at(id))
    .map(({ job }) => job.key);
const broken = () => fails('ACTION_FAILED');

describe('scheduling', () => {
  test('a node starts as soon as its own needs are done, with no barrier between waves', () => {
    const story = new Story({ nodes: { fast: {}, slow: {}, next: { needs: ['fast'] } } }).run(at('slow'));
    expect(flying(story)).toEqual(['slow', 'next']);
  });

  test('no more nodes are in flight than `concurrency`, and one at a time in a work tree', () => {
    expect(flying(new Story({ concurrency: 2, nodes: { a: {}, b: {}, c: {} } }))).toEqual(['a', 'b']);
    expect(
      flying(new Story({ nodes: { a: { snapshot: '/repo' }, b: { snapshot: '/repo' }, c: { snapshot: '/other' } } })),
    ).toEqual(['a', 'c']);
  });

  test('a run is VERIFYING while only gates are in flight, and nothing sees an output before its gate', () => {
    const story = new Story({ nodes: { a: { check: true }, b: { needs: ['a'] } } }).run(({ type }) => type === 'check');
    expect([story.status, story.node('a').output, nodeStatusOf(story.node('b'))]).toEqual([
      'VERIFYING',
      undefined,
      'PENDING',
    ]);
  });

  test('"retry now" cuts a back-off short', () => {
    const story = new Story({ nodes: { a: {} } }, { steps: { a: inTurn(fails('OVERLOADED'), 1) } }).run(
      ({ type }) => type === 'wake',
    );
    expect([story.give({ type: 'retryNow', nodeId: 'a', by: 'operator' }).run().status, story.now]).toEqual([
      'COMPLETED',
      0,
    ]);
    expect(() => story.give({ type: 'retryNow', nodeId: 'a', by: 'operator' })).toThrow(/not waiting/);
  });
});

describe('never twice by accident', () => {
  test('a retry of the same work keeps its key, and work that was undone gets a new one', () => {
    const retried = (node) => play({ nodes: { a: node } }, { steps: { a: inTurn(broken(), 1) } });
    expect(new Set(keysOf(retried({ safe: true }), 'a')).size).toBe(1);
    const undone = retried({ undo: true });
    expect([new Set(keysOf(undone, 'a')).size, undone.deeds]).toEqual([2, ['do a', 'undo a', 'do a']]);
  });

  test('an unsafe action is repeated only if it is known to have done nothing', () => {
    const outcome = (answer) => play({ nodes: { a: {} } }, { steps: { a: inTurn(answer, 1) } }).status;
    expect([fails('OVERLOADED'), broken(), fails('OUTCOME_UNKNOWN'), fails('INVALID_OUTPUT')].map(outcome)).toEqual([
      'COMPLETED',
      'PAUSED',
      'PAUSED',
      'PAUSED',
    ]);
  });

  test('what a node did is undone before its parts start', () => {
    const a = ({ piece }) => (piece.length > 1 ? fails('TRUNCATED_OUTPUT') : piece);
    expect(
      play({ nodes: { a: { undo: true, split: 'items', with: { items: [1, 2] } } } }, { steps: { a } }).deeds,
    ).toEqual(['do a', 'undo a', 'do a:2', 'do a:1']);
  });

  test('a cancel waits for what is in flight, and undoes that too', () => {
    const story = new Story({ nodes: { a: { undo: true }, b: { needs: ['a'], undo: true }, c: { needs: ['b'] } } }).run(
      at('b'),
    );
    story.give({ type: 'cancel', by: 'operator' });
    expect([story.status, story.ordered('interrupt')]).toEqual([
      'COMPENSATING',
      [{ type: 'interrupt', nodeId: 'b', patient: true }],
    ]);
    expect([story.run().status, story.deeds, story.letters]).toEqual([
      'CANCELLED',
      ['do a', 'do b', 'undo b', 'undo a'],
      [],
    ]);
  });

  test('a stuck undo is tried again when a person asks', () => {
    const story = play(
      { nodes: { a: { undo: true }, b: { needs: ['a'] } } },
      { steps: { b: broken }, undos: { a: inTurn(broken(), broken(), broken(), undefined) } },
    );
    expect(story.resolve({ action: 'ABORT' }).deeds).toEqual(['do a', 'do b']);
    expect([story.give({ type: 'compensate', by: 'operator' }).run().deeds.at(-1), story.status]).toEqual([
      'undo a',
      'FAILED',
    ]);
  });
});

describe('after a crash', () => {
  const crashed = (b, rest) =>
    new Story({ nodes: { a: { undo: true }, b: { needs: ['a'], ...b } }, ...rest }).run(at('b'));

  test.each([
    ['resumes what can be repeated', { safe: true }, {}, 'COMPLETED'],
    ['aborts on an unknown outcome if all can be undone', { undo: true }, {}, 'FAILED'],
    ['asks a person if not', {}, {}, 'PAUSED'],
    ['asks a person about a pivot in flight', { pivot: true }, {}, 'PAUSED'],
    ['aborts even then under onCrash: abort', {}, { onCrash: 'abort' }, 'FAILED'],
    ['aborts under onCrash: abort', { safe: true }, { onCrash: 'abort' }, 'FAILED'],
    ["waits on for a worker's task", { worker: true }, {}, 'COMPLETED'],
  ])('a run %s', (_, b, rest, status) => {
    const story = crashed(b, rest).crash().run();
    expect([story.status, story.letters.map(({ recovered }) => recovered), new Set(keysOf(story, 'b')).size]).toEqual([
      status,
      [status !== 'FAILED'],
      1,
    ]);
  });

  test('an action with an undo is not compensated behind a finished one that has none', () => {
    const story = new Story({ nodes: { mail: {}, b: { needs: ['mail'], undo: true } } }).run(at('b'));
    expect([story.crash().run().status, story.deeds]).toEqual(['PAUSED', ['do mail']]);
  });

  test('a step that keeps killing its process is not resumed for ever', () => {
    const story = crashed({ safe: true });
    let crashes = 0;
    for (; story.status === 'EXECUTING'; crashes += 1) story.crash();
    expect([crashes, story.run().status]).toEqual([10, 'FAILED']);
  });

  test('only the check is run again if only the check was in flight', () => {
    const story = new Story({ nodes: { a: { check: true } } }).run(({ type }) => type === 'check');
    expect([story.crash().run().status, story.deeds]).toEqual(['COMPLETED', ['do a']]);
  });
});

test('a cycle is spelled out without the nodes that only lead to it', () => {
  const graph = Object.entries({ tail: ['a'], a: ['root', 'b'], b: ['a'], root: [] }).map(([id, needs]) => ({
    id,
    needs,
  }));
  expect([findCycle(graph), findCycle(graph.slice(3))]).toEqual([['a', 'b', 'a'], undefined]);
});

test('a node that can never heal is pointed out, with what to declare', () => {
  const advice = healingAdvice(
    sketch({ nodes: { bare: {}, a: { safe: true }, b: { undo: true }, c: { llm: ['a/m'] }, d: { pivot: true } } }),
  );
  expect(advice).toEqual([{ nodeId: 'bare', message: expect.stringMatching(/idempotent.*undo/) }]);
});
