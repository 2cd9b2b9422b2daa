import { describe, expect, test, vi } from 'vitest';
import { nextWakeAt, nodeStatusOf, planReplay } from '../index.ts';
import { blames, blockedOn, fails, inTurn, play, Story } from '../testing/play.ts';
import { rendererFor } from '../testing/renderer.ts';
import { sketch } from '../testing/sketch.ts';

const statuses = (story, ...ids) => ids.map((id) => nodeStatusOf(story.node(id)));
const outputOf = (story) => story.state.head.output;
const echo = ({ item }) => item;
const broken = () => fails('ACTION_FAILED', 'broken', { retryable: false, didNothing: true });
/** Flags a node of a finished run, has it redone, and gives what was done and undone since. */
const correct = (story, id) => {
  const before = story.deeds.length;
  return story.flag(id).resolve({ action: 'RETRY' }).deeds.slice(before);
};

describe('conditions', () => {
  const nodes = {
    pick: { safe: true },
    left: { needs: ['pick'], if: '=needs.pick === "left"', undo: true },
    after: { needs: ['left'], undo: true },
    right: { needs: ['pick'], if: '=needs.pick === "right"', undo: true, default: 'none' },
    tell: { needs: ['right'], value: '=needs.right' },
    join: { needsAny: ['left', 'right'], value: '=[needs.left, needs.right, skipped]' },
  };

  test('a skipped node takes its consumers along, unless it has a default or they need any one', () => {
    const story = play({ nodes }, { steps: { pick: () => 'left' } });
    expect(outputOf(story)).toEqual({ after: 'after', tell: 'none', join: ['left', 'none', ['right']] });
    const neither = play({ nodes }, { steps: { pick: () => 'up' } });
    expect([statuses(neither, 'left', 'after', 'join'), neither.log, neither.warnings]).toEqual([
      ['SKIPPED', 'SKIPPED', 'SKIPPED'],
      [],
      [],
    ]);
  });

  test('a correction undoes the branch that no longer applies, and takes the other', () => {
    const story = play({ nodes }, { steps: { pick: inTurn('left', 'right') } });
    expect(correct(story, 'pick')).toEqual(['undo after', 'undo left', 'do pick', 'do right']);
    expect(statuses(story, 'left', 'after', 'right')).toEqual(['SKIPPED', 'SKIPPED', 'COMPLETED']);
  });

  test('one that cannot be told goes to a person, even on an optional node with an alternative', () => {
    const story = play({
      nodes: { x: { if: '=nothing', optional: true, alternatives: ['other'] } },
      skills: { other: { safe: true } },
    });
    expect([story.status, story.deeds]).toEqual(['PAUSED', []]);
  });
});

describe('each', () => {
  const nodes = {
    list: { safe: true },
    send: { needs: ['list'], each: '=needs.list', undo: true },
    sum: { needs: ['send'], value: '=needs.send.join("")' },
  };

  test('a correction keeps the items that did not change, wherever they now stand', () => {
    const story = play({ nodes }, { steps: { list: inTurn(['a', 'b', 'c'], ['x', 'c', 'a', 'y'], []), send: echo } });
    expect(correct(story, 'list')).toEqual(['do list', 'undo send[1]', 'do send[4]', 'do send[3]']);
    expect(outputOf(story)).toEqual({ sum: 'xcay' });
    expect(correct(story, 'list').filter((deed) => deed.startsWith('undo'))).toHaveLength(4);
    expect(outputOf(story)).toEqual({ sum: '' });
  });

  test('an item whose value changed is undone, and redone under a new key', () => {
    const story = play({ nodes }, { steps: { list: inTurn(['a', 'b'], ['a', 'x']), send: echo } });
    expect(correct(story, 'list')).toEqual(['do list', 'undo send[1]', 'do send[1]']);
    expect(new Set(story.ordered('perform').flatMap(({ job }) => (job.item ? job.key : []))).size).toBe(3);
  });

  test('a flagged item is redone alone, with what was built on the list', () => {
    const story = play({ nodes }, { steps: { list: () => ['a', 'b'], send: inTurn('a', 'b', 'B') } });
    expect([correct(story, 'send[1]'), outputOf(story)]).toEqual([['undo send[1]', 'do send[1]'], { sum: 'aB' }]);
  });

  test('an item that blames what the list came from has that repaired', () => {
    const send = ({ item }) => (item === 'bad' ? blames('list', { didNothing: true }) : item);
    const story = play({ nodes }, { steps: { list: inTurn(['a', 'bad'], ['a', 'b']), send } });
    expect([outputOf(story), story.deeds]).toEqual([{ sum: 'ab' }, ['do list', 'do send[0]', 'do list', 'do send[1]']]);
  });

  test('each item climbs the whole ladder by itself, and a remembered fix holds for all of them', () => {
    const all = { each: '=["a", "bad", "worse"]', safe: true, with: { items: [1, 2] }, split: 'items' };
    const big = ({ item, piece }) => (item === 'bad' && piece.length > 1 ? fails('CONTEXT_OVERFLOW') : [item]);
    expect(outputOf(play({ nodes: { all } }, { steps: { all: big } }))).toEqual({
      all: [['a'], ['bad', 'bad'], ['worse']],
    });

    const definition = { nodes: { all: { each: '=[1, 2]', safe: true } }, skills: { other: { safe: true } } };
    const steps = { all: broken, other: () => 'fixed' };
    const first = play(definition, { steps });
    first.resolve({
      action: 'APPLY_PATCH',
      patch: [{ type: 'REPLACE_NODE', id: 'all[1]', skill: 'other' }],
      remember: true,
    });
    const fixes = [...first.state.escalations.values()].flatMap(({ resolution }) => resolution?.fix ?? []);
    expect(outputOf(play(definition, { steps, circumstances: { fixes } }))).toEqual({ all: ['fixed', 'fixed'] });
  });

  test('one at a time, an item with inner nodes and a retry is finished before the next begins', () => {
    const all = { each: '=[1, 2]', concurrency: 1, nodes: { a: { safe: true }, b: { needs: ['a'], safe: true } } };
    const story = play({ nodes: { all } }, { steps: { 'all/b': inTurn(fails('NETWORK'), 'b') } });
    expect(story.deeds.map((deed) => deed.slice(6))).toEqual(['[0]/a', '[0]/b', '[0]/b', '[1]/a', '[1]/b']);
  });

  test('past the limit on nodes, nothing of it starts', () => {
    const story = play({ maxNodes: 3, nodes: { all: { each: '=[1, 2, 3]' } } });
    expect([story.deeds, story.escalation.summary]).toEqual([[], expect.stringContaining('limits.nodes')]);
  });

  test('a replay finds each item again in an edited list, and repeats none', () => {
    const definition = { nodes: { pay: { each: '=input.list' } } };
    const [before, after] = [{ list: ['bad', 'a', 'b'] }, { list: ['a', 'b', 'c'] }];
    const steps = { pay: ({ item }) => (item === 'bad' ? broken() : item) };
    const { state } = play(definition, { steps, input: before }).resolve({ action: 'ABORT' });
    const { prior } = planReplay(
      { state, before: rendererFor(before), workflow: sketch(definition), after: rendererFor(after) },
      after,
    );
    const story = play(definition, { steps, input: after, prior });
    expect([story.deeds, outputOf(story)]).toEqual([['do pay[2]'], { pay: ['a', 'b', 'c'] }]);
  });

  describe('a replay does not pay an item again unasked', () => {
    const definition = { nodes: { list: { safe: true }, pay: { needs: ['list'], each: '=needs.list' } } };
    /** Plays the lists in turn, as corrections. */
    const played = (lists, prior) => {
      const story = play(definition, { steps: { list: inTurn(...lists), pay: echo }, prior });
      for (const _ of lists.slice(1)) correct(story, 'list');
      return story;
    };
    const paidIn = (story) => story.ordered('perform').flatMap(({ job }) => job.item ?? []);

    test.each([
      ['that a correction had taken out of the list', [['a', 'b'], ['a']], [['a', 'b']], []],
      [
        'that a correction had put another in the place of',
        [
          ['a', 'b'],
          ['a', 'c'],
        ],
        [['c', 'a', 'b']],
        [],
      ],
      ['that a correction puts in the place of another', [['a', 'b']], [['a'], ['b']], []],
      ['whose place another had taken before a correction', [['a']], [['c'], ['c', 'a']], []],
      ['that one correction takes out and another puts back', [['a']], [['a'], [], ['c', 'a']], ['c']],
    ])('%s', (_, before, after, paid) => {
      const { state, render } = played(before).flag('list').resolve({ action: 'ABORT' });
      const { prior } = planReplay({ state, before: render, workflow: state.workflow, after: render }, {});
      expect(paidIn(played(after, prior))).toEqual(paid);
    });
  });
});

test('a replay asks before a step whose unknown outcome a person had settled, though its output was flagged since', () => {
  const definition = { nodes: { pay: {}, ship: { needs: ['pay'], wait: { event: 'packed' } } } };
  const paid = play(definition, { steps: { pay: () => fails('OUTCOME_UNKNOWN') } });
  const { state, render } = paid
    .resolve({ action: 'PROVIDE_OUTPUT', output: 1 })
    .flag('pay')
    .resolve({ action: 'ABORT' });
  const { prior } = planReplay({ state, before: render, workflow: state.workflow, after: render }, {});
  const replay = play(definition, { prior });
  expect([replay.deeds, replay.escalation.kind]).toEqual([[], 'APPROVAL']);
});

describe('a replay of a node that was undone or flagged as a whole', () => {
  const planOf = ({ state, render }) =>
    planReplay({ state, before: render, workflow: state.workflow, after: render }, {});
  const withPay = (trip) => ({ nodes: { trip, pay: { needs: ['trip'], safe: true } } });
  const aborted = (definition) => play(definition, { steps: { pay: broken } }).resolve({ action: 'ABORT' });

  test.each([
    ['a step', { safe: true }, 'trip/book'],
    ['an item', { each: '=[1]', safe: true }, 'trip/book[0]'],
    ['a step of an inner group', { nodes: { seat: { safe: true } } }, 'trip/book/seat'],
  ])('does not reuse %s inside it', (_, book, id) => {
    const definition = withPay({ nodes: { book }, undo: true });
    const { prior, forecast } = planOf(aborted(definition));
    expect([forecast.get('trip'), play(definition, { prior }).deeds]).toEqual(['run', [`do ${id}`, 'do pay']]);
    const plain = { nodes: { trip: { nodes: { book } } } };
    expect(play(plain, { prior: planOf(play(plain).flag('trip')).prior }).deeds).toEqual([`do ${id}`]);
  });

  test('asks before a side effect inside it that had no undo of its own', () => {
    const definition = withPay({ nodes: { book: {} }, undo: true });
    const { prior, forecast } = planOf(aborted(definition));
    const replay = play(definition, { prior });
    expect([forecast.get('trip'), replay.deeds, replay.escalation.nodeId]).toEqual(['ask', [], 'trip/book']);
    expect(replay.resolve({ action: 'APPROVE' }).deeds).toEqual(['do trip/book', 'do pay']);
  });

  test('sends an idempotent write under a new key if it was undone, and under its old one if it stands', () => {
    const keyAfter = (end) => {
      const story = play({ nodes: { trip: { nodes: { book: { safe: true } }, undo: true } } });
      const written = story.state.workflow.nodes[0].inner[0];
      for (const { method } of [written, story.node('trip/book').spec]) method.action = { type: 'http', method: 'PUT' };
      const [book] = planOf(end(story)).prior[0].children;
      return [book.output, book.key?.nodeId];
    };
    expect(keyAfter((story) => story.give({ type: 'compensate', by: 'operator' }).run())).toEqual([
      undefined,
      undefined,
    ]);
    expect(keyAfter((story) => story.flag('trip'))).toEqual([undefined, 'trip/book']);
  });

  test('still reuses what is inside a group that only failed its check', () => {
    const definition = { nodes: { trip: { nodes: { book: {} }, check: true } } };
    const checks = { trip: () => fails('CHECK_FAILED') };
    const { prior } = planOf(play(definition, { checks }).resolve({ action: 'ABORT' }));
    const replay = play(definition, { prior });
    expect([replay.deeds, replay.status]).toEqual([[], 'COMPLETED']);
  });
});

describe('a replay of one `each` after another', () => {
  const replayOf = (length, revise = () => {}) => {
    const each = { each: Array.from({ length }, (_, place) => place), safe: true };
    const first = { needs: ['go'], nodes: { all: each } };
    const definition = { nodes: { go: { wait: { event: 'go' } }, first, second: { needs: ['first'], ...each } } };
    const { state, render } = play(definition).send('go');
    const { prior } = planReplay({ state, before: render, workflow: state.workflow, after: render }, {});
    revise(prior.find(({ name }) => name === 'first').children[0].children);
    return play(definition, { prior: prior.filter(({ name }) => name !== 'go') });
  };

  test('looks at each item a fixed number of times', () => {
    const looksAt = (length) => {
      const story = replayOf(length);
      const get = vi.spyOn(story.state.nodes, 'get');
      expect([story.send('go').deeds, story.status]).toEqual([[], 'COMPLETED']);
      return get.mock.calls.length;
    };
    expect(looksAt(40)).toBeLessThanOrEqual(2 * looksAt(20));
  });

  test('runs the harmless items of the second again if one of the first ran again', () => {
    const story = replayOf(2, (items) => items.pop());
    expect(story.send('go').deeds).toEqual(['do first/all[1]', 'do second[0]', 'do second[1]']);
  });
});

test('a group that finished in time, and is held up past its timeout, neither fails nor keeps its run due', () => {
  const outer = { needs: ['source'], nodes: { inner: { timeoutMs: 300, nodes: { a: { safe: true } } } } };
  const story = new Story({ nodes: { source: { safe: true }, outer } }, {});
  story.run(({ type, job }) => type === 'wake' || job?.node.id === 'outer/inner/a');
  story.flag('source').run(({ type }) => type === 'wake');
  story.wait(1000);
  expect([statuses(story, 'outer/inner/a'), nextWakeAt(story.state)]).toEqual([['COMPLETED'], 86_400_000]);
  expect(story.resolve({ action: 'PROVIDE_OUTPUT', output: story.node('source').output }).status).toBe('COMPLETED');
});

describe('repeat', () => {
  const grow = { repeat: { until: '=output >= 3', max: 2, everyMs: 60_000 }, undo: true };
  const steps = { grow: ({ previous }) => previous + 1 };

  test('waits between rounds, and at its max a person may allow more or keep the last', () => {
    const waiting = new Story({ nodes: { grow } }, { steps }).run(({ type }) => type === 'wake');
    expect([waiting.status, nextWakeAt(waiting.state)]).toEqual(['WAITING', 60_000]);
    expect(outputOf(waiting.run().resolve({ action: 'RETRY' }))).toEqual({ grow: 3 });
    expect(waiting.deeds).toEqual(['do grow[1]', 'do grow[2]', 'do grow[3]']);
    expect(outputOf(play({ nodes: { grow } }, { steps }).resolve({ action: 'APPROVE' }))).toEqual({ grow: 2 });
  });

  test('a corrected round takes the later ones with it', () => {
    const story = play(
      { nodes: { grow: { ...grow, repeat: { until: '=output >= 3', max: 9 } } } },
      { steps: { grow: inTurn(1, 2, 3, 7) } },
    );
    expect([correct(story, 'grow[2]'), outputOf(story)]).toEqual([
      ['undo grow[3]', 'undo grow[2]', 'do grow[2]'],
      { grow: 7 },
    ]);
    expect(story.node('grow[3]').removed).toBe(true);
  });
});

describe('inner graphs', () => {
  test("see the outer node's needs, while another file sees only its input", () => {
    const story = play({
      files: {
        leg: { nodes: { see: { value: '=[input.to, Object.keys(needs), typeof item]' } }, output: '=needs.see' },
      },
      nodes: {
        base: { value: 'b' },
        inner: {
          needs: ['base'],
          each: '=["i"]',
          nodes: { one: { value: '=needs.base + item' }, two: { needs: ['one'], value: '=needs.one + index' } },
        },
        file: { needs: ['base'], each: '=["Oslo"]', workflow: 'leg', with: { to: '=item' } },
      },
    });
    expect(outputOf(story)).toEqual({ inner: [{ two: 'bi0' }], file: [['Oslo', [], 'undefined']] });
  });

  test('an inner node gets the edge that it lacks, by the name that it knows', () => {
    const story = play(
      { nodes: { g: { nodes: { a: { safe: true }, b: { safe: true } } } } },
      { steps: { 'g/a': ({ needs }) => needs.b ?? blockedOn('b') } },
    );
    expect(outputOf(story)).toEqual({ g: { a: 'g/b', b: 'g/b' } });
  });

  test('an optional one is undone and dropped when a step in it cannot be mended', () => {
    const g = { optional: true, default: 'none', nodes: { a: { undo: true }, b: { needs: ['a'], safe: true } } };
    const story = play({ nodes: { g } }, { steps: { 'g/b': broken } });
    expect([story.deeds, outputOf(story), story.warnings]).toEqual([
      ['do g/a', 'undo g/a'],
      { g: 'none' },
      ['DEGRADED'],
    ]);
  });

  test('a pivot protects what it was built on, and not the item beside it', () => {
    const all = { each: '=["ok", "bad"]', nodes: { book: { undo: true }, pay: { needs: ['book'], pivot: true } } };
    const story = play(
      { nodes: { hold: { undo: true }, all: { ...all, needs: ['hold'] } } },
      { steps: { 'all/pay': ({ item }) => (item === 'ok' ? 1 : broken()) } },
    );
    expect(story.resolve({ action: 'ABORT' }).deeds.filter((deed) => deed.startsWith('undo'))).toEqual([
      'undo all[1]/book',
    ]);
  });
});

describe('waits', () => {
  test('one event ends one wait of a run, and a wait that runs out passes on its default or asks', () => {
    const wait = { wait: { event: 'paid', key: '=input.order' }, timeoutMs: 1000 };
    const story = play({ nodes: { a: wait, b: { ...wait, default: 'late' }, c: wait } }, { input: { order: 'A1' } });
    expect(story.send('paid', 'B2').status).toBe('WAITING');
    story.send('paid', 'A1', 'first').wait(1000);
    expect([story.node('a').output, story.node('b').output, story.escalation.nodeId, story.status]).toEqual([
      'first',
      'late',
      'c',
      'PAUSED',
    ]);
  });

  test('a sleep is not charged to the time budget', () => {
    expect(play({ budget: { timeMs: 10 }, nodes: { nap: { sleep: 9999 }, after: { needs: ['nap'] } } }).status).toBe(
      'COMPLETED',
    );
  });

  test('a question is answered by a person, or by its default after its timeout', () => {
    const nodes = { colour: { ask: '="Which, " + input.who + "?"', timeoutMs: 50, default: 'grey' } };
    const asked = play({ nodes }, { input: { who: 'you' } });
    expect(asked.escalation).toMatchObject({ kind: 'QUESTION', summary: 'Which, you?' });
    expect(outputOf(asked.resolve({ action: 'PROVIDE_OUTPUT', output: 'red' }))).toEqual({ colour: 'red' });
    expect(outputOf(play({ nodes }).wait(50))).toEqual({ colour: 'grey' });
  });
});

describe('approvals', () => {
  const refund = (approve) => ({
    nodes: { book: { undo: true }, refund: { needs: ['book'], with: { amount: 490, to: 'card' }, approve } },
  });

  test('an edit is taken only for a key that may be edited, and of its type', () => {
    const story = play(refund({ if: '=args.amount > 100', edit: ['amount'] }), {
      steps: { refund: ({ edits }) => edits },
    });
    for (const edits of [{ to: 'me' }, { amount: '49' }])
      expect(() => story.resolve({ action: 'APPROVE', with: edits })).toThrow(/`to` may not|is a number/);
    expect(outputOf(story.resolve({ action: 'APPROVE', with: { amount: 49 } }))).toEqual({ refund: { amount: 49 } });
    expect(play(refund({ if: '=args.amount > 500' })).status).toBe('COMPLETED');
  });

  test('a rejection cancels the run with no dead letter, or skips the node', () => {
    const story = play(refund(true)).resolve({ action: 'REJECT' });
    expect([story.status, story.deeds, story.letters]).toEqual(['CANCELLED', ['do book', 'undo book'], []]);
    expect(outputOf(play(refund({ onReject: 'skip' })).resolve({ action: 'REJECT' }))).toEqual({ refund: null });
  });
});

test('a split keeps its finished parts when another fails', () => {
  let isFixed = false;
  const eat = ({ piece }) =>
    piece.length > 2 ? fails('CONTEXT_OVERFLOW') : piece.includes('bad') && !isFixed ? broken() : piece;
  const story = play(
    { nodes: { eat: { safe: true, with: { items: ['bad', 'a', 'b', 'c'] }, split: 'items' } } },
    { steps: { eat } },
  );
  isFixed = true;
  expect([story.escalation.nodeId, story.resolve({ action: 'RETRY' }).deeds]).toEqual([
    'eat:1',
    ['do eat:2', 'do eat:1'],
  ]);
});

test('a model whose cut-off answer is longer than its prompt is split at most five levels deep', () => {
  const items = Array.from({ length: 1000 }, (_, place) => place);
  const deepest = (usageOfFailures) => {
    const story = play(
      { nodes: { sum: { llm: ['a/m'], with: { items }, split: 'items' } } },
      { steps: { sum: () => fails('TRUNCATED_OUTPUT') }, usageOfFailures },
    );
    return Math.max(...[...story.state.nodes.values()].map(({ spec }) => spec.role?.cuts?.length ?? 0));
  };
  expect(deepest({ inputTokens: 100, outputTokens: 900, usd: 0 })).toBe(5);
  expect(deepest({ inputTokens: 900, outputTokens: 100, usd: 0 })).toBeGreaterThan(5);
});
