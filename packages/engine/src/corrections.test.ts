import { describe, expect, test, vi } from 'vitest';
import { planReplay } from './index.ts';
import { fails, play } from './testing/play.ts';

const correct = (story, output) => story.flag('a').resolve({ action: 'PROVIDE_OUTPUT', output });

describe('a split node', () => {
  const send = { needs: ['a'], with: { to: ['p', 'q'] }, split: 'to', splitAbove: 1, undo: true };
  const steps = { a: () => ({ go: true }), send: ({ piece }) => piece };
  const sends = ({ deeds }) => deeds.filter((deed) => deed.startsWith('do send')).length;

  test.each([
    ['its `if` is false', { send: { ...send, if: '=needs.a.go' } }],
    ['its need is skipped', { b: { needs: ['a'], if: '=needs.a.go' }, send: { ...send, needs: ['b'] } }],
  ])('runs no part while %s', (_, nodes) => {
    const story = correct(play({ nodes: { a: {}, ...nodes } }, { steps }), { go: false });
    expect([story.status, story.node('send').phase.type, sends(story)]).toEqual(['COMPLETED', 'Skipped', 2]);
    expect(story.deeds.filter((deed) => deed.startsWith('undo'))).toHaveLength(2);
    expect(correct(story, { go: true }).node('send').output).toEqual(['p', 'q']);
  });

  test('runs its parts only once its `if` can be rendered and holds', () => {
    const input = { gate: { open: true } };
    const nodes = { a: {}, send: { ...send, if: '=input.gate.open' } };
    const story = play({ nodes }, { steps, input });
    input.gate = undefined;
    expect([correct(story, {}).escalation.nodeId, sends(story)]).toEqual(['send', 2]);
    input.gate = { open: true };
    expect(story.resolve({ action: 'RETRY' }).node('send').output).toEqual(['p', 'q']);
  });
});

test.each([
  [['r'], 1],
  [['r', 's'], 2],
  [[], 1],
])('a split whose list is corrected to %j runs and joins no part that it can do without', (list, parts) => {
  const send = { needs: ['a'], with: { to: '=needs.a' }, split: 'to', splitAbove: 1, safe: true };
  const story = play({ nodes: { a: {}, send } }, { steps: { a: () => ['m', 'n', 'p', 'q'], send: () => ['sent'] } });
  story.deeds = [];
  expect(correct(story, list).node('send').output).toEqual(Array(parts).fill('sent'));
  expect(story.deeds).toHaveLength(parts);
  expect(correct(story, ['t', 'u', 'v', 'w']).node('send').output).toHaveLength(4);
});

describe('a group with an undo of its own', () => {
  const items = { needs: ['a'], each: '=needs.a', nodes: { book: { safe: true } }, undo: true };
  const booked = (b) => Object.assign(play({ nodes: { a: {}, b } }, { steps: { a: () => ['old'] } }), { deeds: [] });

  test('is undone before it is redone as an item', () => {
    expect(correct(booked(items), ['new']).deeds).toEqual(['undo b[0]', 'do b[0]/book']);
  });

  test('is undone before a retry redoes what is inside it', () => {
    expect(booked(items).flag('b[0]').resolve({ action: 'RETRY' }).deeds).toEqual(['undo b[0]', 'do b[0]/book']);
  });

  test('is not undone for a correction of one step inside it, and its undo then gets the new output', () => {
    const undone = [];
    const nodes = { b: { nodes: { a: { safe: true }, book: { safe: true } }, undo: true } };
    const story = play({ nodes }, { undos: { b: ({ output }) => void undone.push(output) } });
    story.flag('b/a').resolve({ action: 'PROVIDE_OUTPUT', output: 'new' });
    expect(story.deeds).toEqual(['do b/a', 'do b/book']);
    story.give({ type: 'compensate', by: 'operator' }).run();
    expect(undone).toEqual([{ a: 'new', book: 'b/book' }]);
  });

  test('keeps none of the items inside it', () => {
    const story = booked({ needs: ['a'], nodes: { book: { each: '=needs.a', safe: true } }, undo: true });
    expect(correct(story, ['old', 'new']).deeds.sort()).toEqual(['do b/book[0]', 'do b/book[1]', 'undo b']);
  });
});

describe('a dropped step', () => {
  const picky = ({ item, needs }) => ((item ?? needs.a[0]) === 'bad' ? fails('ACTION_FAILED') : 'ok');
  const steps = { a: () => ['bad', 'y'], b: picky, 'b/c': picky };
  const dropping = (b, rest) =>
    play({ nodes: { a: {}, b: { needs: ['a'], optional: true, default: 'none', ...b } }, ...rest }, { steps });

  test.each([
    ['a node', { safe: true }, 'none', 'ok'],
    ['an item', { safe: true, each: '=needs.a' }, ['none', 'ok'], ['ok', 'ok']],
    ['a group', { nodes: { c: { undo: true } } }, 'none', { c: 'ok' }],
  ])('is tried again after each correction, as %s', (_, b, dropped, mended) => {
    const story = dropping(b);
    expect(correct(story, ['bad', 'z']).node('b').output).toEqual(dropped);
    expect(correct(story, ['good', 'y']).node('b').output).toEqual(mended);
  });

  test('stays dropped if its try may have had an effect that cannot be repeated', () => {
    const story = correct(dropping({}), ['good']);
    expect([story.status, story.deeds]).toEqual(['COMPLETED', ['do a', 'do b']]);
  });

  test('stays dropped if a person skipped it', () => {
    const story = dropping({ safe: true }, { repair: 'off' }).resolve({ action: 'SKIP' });
    expect(correct(story, ['good']).node('b').output).toBe('none');
  });
});

describe('a person’s skip of an item', () => {
  const picky = ({ item }) => (item === 'bad' ? fails('ACTION_FAILED') : item);
  const step = { optional: true, default: 'none' };
  const skipping = (b) =>
    play(
      { nodes: { a: {}, b: { needs: ['a'], each: '=needs.a', ...b } }, repair: 'off' },
      { steps: { a: () => ['bad', 'y'], b: picky, 'b/c': picky } },
    ).resolve({ action: 'SKIP' });

  describe.each([
    ['a safe item', { ...step, safe: true }],
    ['an item with an undo', { ...step, undo: true }],
    ['a step inside an item', { nodes: { c: { ...step, safe: true } }, output: '=needs.c' }],
  ])('%s', (_, b) => {
    test('moves with the item', () => {
      expect(correct(skipping(b), ['x', 'y', 'bad']).node('b').output).toEqual(['x', 'y', 'none']);
    });

    test('does not pass to another item in its place', () => {
      expect(correct(skipping(b), ['x', 'y']).node('b').output).toEqual(['x', 'y']);
    });
  });

  test('leaves it to a person whether the item in its place repeats an effect that may stand', () => {
    const story = correct(skipping(step), ['x', 'y']);
    expect([story.status, story.escalation.nodeId]).toEqual(['PAUSED', 'b[0]']);
    expect(story.resolve({ action: 'RETRY' }).node('b').output).toEqual(['x', 'y']);
  });

  test('tells that person that the failure was not the new item’s', () => {
    const { summary, recommendations } = correct(skipping(step), ['x', 'y']).escalation;
    expect(summary).toContain('`b[0]` has not been tried on its new inputs: an earlier try failed');
    expect(recommendations[0].detail).not.toContain('keeps its idempotency key');
  });

  test('stands when it is given anew for the item that took the place', () => {
    const story = skipping({ ...step, safe: true });
    story.script.steps.b = ({ item }) => (item === 'y' ? item : fails('ACTION_FAILED'));
    correct(story, ['worse', 'y']).resolve({ action: 'SKIP' });
    expect(correct(story, ['y', 'worse']).node('b').output).toEqual(['y', 'none']);
  });
});

describe('a replay of a flagged group whose output a person supplied', () => {
  const definition = { nodes: { a: { nodes: { x: { safe: true } } } } };
  const replayed = ({ state, render }) => {
    const { prior } = planReplay({ state, before: render, workflow: state.workflow, after: render }, {});
    return play(definition, { prior }).deeds;
  };

  test('reuses nothing from inside it', () => {
    expect(replayed(correct(play(definition), { x: 'right' }))).toEqual(['do a/x']);
  });

  test('reuses what a later retry did inside it', () => {
    expect(replayed(correct(play(definition), { x: 'right' }).flag('a').resolve({ action: 'RETRY' }))).toEqual([]);
  });
});

describe('the work on a long list grows no faster than the list', () => {
  test('when every item fails', () => {
    const readsFor = (length) => {
      let reads = 0;
      const names = Array.from({ length }, (_, place) => `name ${place}`);
      const counted = {
        get name() {
          reads += 1;
          return 'Ann';
        },
      };
      const nodes = { b: { each: '=input.names', optional: true } };
      play({ nodes }, { input: { names, counted }, steps: { b: () => fails('ACTION_FAILED') } });
      return reads;
    };
    expect(readsFor(20)).toBe(readsFor(2));
  });

  test('when every dropped item is brought back', () => {
    const list = Array.from({ length: 20 }, (_, place) => place);
    const nodes = { a: {}, b: { needs: ['a'], each: '=needs.a', optional: true, safe: true } };
    const story = play({ nodes }, { steps: { a: () => list, b: () => fails('ACTION_FAILED') } });
    story.script.steps.b = ({ item }) => item;
    const scans = vi.spyOn(story.crash().state.mutations, 'values');
    expect(correct(story, list).node('b').output).toEqual(list);
    expect(scans).not.toHaveBeenCalled();
  });
});
