// Random graphs, random failures, random people. A failure shows the shortest story that breaks the property.
import { ok, deepStrictEqual as same } from 'node:assert';
import { beforeAll, expect, test } from 'vitest';
import {
  evolve,
  findCycle,
  isFinished,
  isPerformed,
  isRepeatable,
  isUndoable,
  jobOf,
  localNameOf,
  rebuild,
  recordsOf,
  restore,
} from './index.ts';
import { randomStories } from './testing/random-story.ts';

const FIRST = Number(process.env.PROPERTY_FROM ?? 1);
const SEEDS = Number(process.env.PROPERTY_RUNS ?? 200);
const plain = (value) => JSON.parse(JSON.stringify(value));

function checkGraph(story) {
  const { graphVersion } = story.state.head;
  if (graphVersion === (story.checkedVersion ?? 0)) return;
  story.checkedVersion = graphVersion;
  const { graph } = story;
  const ids = new Set(graph.map(({ id }) => id));
  same(findCycle(graph), undefined, 'The graph has a cycle.');
  for (const { id, needs } of graph) ok(needs.every(ids.has, ids), `${id} needs a node that is gone.`);
}

let stories = [];
beforeAll(() => {
  stories = Array.from({ length: SEEDS }, (_, place) => randomStories(FIRST + place, checkGraph)).flat();
}, 600_000);

function property(name, check, among = ({ error }) => !error) {
  test(name, { timeout: 600_000 }, () => {
    const broken = [];
    for (const story of stories.filter(among)) {
      try {
        check(story);
      } catch (error) {
        broken.push({ story, error });
      }
    }
    const [{ story, error } = {}] = broken.sort((a, b) => a.story.events.length - b.story.events.length);
    if (story)
      throw new Error(`Seed ${story.seed}, and ${broken.length - 1} more:${story.transcript}`, { cause: error });
  });
}

/** Each event, with the state that it leaves. */
function* stepThrough(events) {
  const [first, ...rest] = plain(events);
  const state = rebuild([first]);
  for (const event of rest) {
    evolve(state, event);
    yield { state, ...event };
  }
}

const isCompleted = ({ error, status }) => !error && status === 'COMPLETED';
const instancesOf = ({ state }) => [...state.nodes.values()];

test('the stories reach every kind of step, nested, and every way of correcting one', () => {
  const reached = new Set();
  for (const story of stories) {
    for (const { spec, parent, phase, kept, prior } of instancesOf(story)) {
      if (phase.type === 'Done' && parent) reached.add(`inner ${spec.method.action.type}`);
      if (phase.type === 'Skipped') reached.add(`skipped: ${phase.why}`);
      if (kept && parent) reached.add(prior.isOwn ? 'kept through a correction' : 'kept in a replay');
    }
    for (const { type, data } of story.events) reached.add(type).add(data.resolution?.with && 'edited');
  }
  const kinds = ['value', 'each', 'repeat', 'group', 'workflow', 'sleep', 'wait', 'ask'];
  const wanted = [
    ...kinds.map((kind) => `inner ${kind}`),
    ...['condition', 'needs', 'rejected', 'dropped'].map((why) => `skipped: ${why}`),
    ...['kept through a correction', 'kept in a replay', 'edited', 'ChildrenRemoved', 'RunReopened', 'RunRecovered'],
  ];
  expect(wanted.filter((what) => !reached.has(what))).toEqual([]);
});

property(
  'the engine takes every input, and its graph stays acyclic with both ends of every edge',
  ({ error }) => {
    throw error;
  },
  ({ error }) => error,
);

property('no change goes unlogged, and a mutation followed by its inverse restores the graph', ({ events }) => {
  const state = rebuild([plain(events[0])]);
  const specOf = ({ id }) => (state.nodes.get(id)?.removed ? undefined : state.nodes.get(id)?.spec);
  const logged = new Map();
  for (const event of plain(events).slice(1)) {
    const { mutation, children = [] } = event.data;
    const isChange = mutation && mutation.graphVersion !== state.head.graphVersion;
    // One that its parent had removed begins anew, as written.
    for (const child of children) if (!specOf(child)) logged.delete(child.id);
    if (isChange) same(plain(mutation.before.map(specOf)), mutation.before);
    evolve(state, event);
    if (!isChange) continue;
    for (const spec of mutation.after) logged.set(spec.id, spec);
    const undone = state.mutations.get(mutation.undoes);
    if (!undone) continue;
    same(undone.saga, 'COMPENSATABLE');
    for (const spec of undone.after)
      same(
        specOf(spec),
        undone.before.find(({ id }) => id === spec.id),
      );
  }
  for (const spec of state.workflow.nodes) if (!spec.inner && !logged.has(spec.id)) logged.set(spec.id, spec);
  for (const spec of logged.values()) same(specOf(spec) ?? spec, spec);
});

property('levels are entered in order', ({ events }) => {
  const highest = new Map();
  for (const { type, data } of events) {
    const { nodeId, level, escalation } = data;
    // A parent is dropped by the climb of a step inside it.
    const reached = highest.get(nodeId) ?? 0;
    const isPassedUp = () => [...highest].some(([id, top]) => id.startsWith(`${nodeId}/`) && top === 4);
    if ((type === 'LevelPassed' || type === 'RepairStarted') && level < 5) {
      ok(level <= reached + 1 || isPassedUp(), `${nodeId} entered level ${level} too soon.`);
      highest.set(nodeId, Math.max(reached, level));
    }
    if (escalation?.kind === 'FAILURE')
      ok([1, 2, 3, 4].every((lower) => escalation.ladder.some((step) => step.level === lower)));
  }
});

property('a run ends once all that it waits for has come, and until then shows what that is', (story) => {
  const { status, state, escalation, isUnattended } = story;
  const isWaiting = status === 'PAUSED' ? escalation : status === 'WAITING' && state.index.counts.sleeping > 0;
  ok(isFinished(status) || (isUnattended && isWaiting), `It is ${status}.`);
  ok(story.ordered('perform').length < 100 * instancesOf(story).filter(({ spec }) => !spec.role).length);
  ok(status !== 'FAILED' || story.letters.some(({ recovered }) => !recovered), 'It left no dead letter.');
});

property('an unsafe action is repeated only once it was undone, or on the word of a person', ({ events }) => {
  const standing = new Set();
  const flying = new Set();
  let hasDecided = false;
  for (const { state, type, data } of stepThrough(events)) {
    const { nodeId, failure, resolution } = data;
    hasDecided ||= resolution?.action !== undefined;
    if (type === 'UndoFinished') standing.delete(nodeId);
    for (const effect of type === 'EffectsWaived' && hasDecided ? data.effects : [])
      for (const ids of [standing, flying]) ids.delete(effect.nodeId);
    if (type === 'NodeStarted') {
      ok(!standing.has(nodeId), `${nodeId} ran twice.`);
      if (!isRepeatable(state.nodes.get(nodeId).spec.method)) flying.add(nodeId);
    } else if (['NodeCompleted', 'OutputProduced', 'NodeFailed', 'WorkDiscarded'].includes(type)) {
      if (state.nodes.get(nodeId).unwanted) continue;
      if (flying.delete(nodeId) && !failure?.didNothing) standing.add(nodeId);
    }
  }
});

property(
  'a replay repeats no side effect that stands, unless a person is asked',
  ({ events, replayed }) => {
    // An item goes by its value, and one that a list has twice is left out.
    const placeOf = (state, { spec, parent, scope }) =>
      parent
        ? `${placeOf(state, state.nodes.get(parent))} ${scope?.item ?? scope?.round ?? localNameOf(spec.id)}`
        : spec.id;
    const isUnsafe = ({ status, method }) => status === 'DONE' && !isRepeatable(method);
    const standing = instancesOf(replayed)
      .filter(({ effects, origin }) => origin !== 'repair' && effects?.slice(-1).some(isUnsafe))
      .map((node) => placeOf(replayed.state, node));
    const asked = new Set();
    for (const { state, type, data } of stepThrough(events)) {
      if (data.escalation) asked.add(data.escalation.nodeId);
      const node = type === 'NodeStarted' && !asked.has(data.nodeId) && state.nodes.get(data.nodeId);
      const place = node && !isRepeatable(node.spec.method) && placeOf(state, node);
      ok(!standing.includes(place) || place.includes('z'), `${place} ran again.`);
    }
  },
  ({ error, replayed }) => !error && replayed,
);

property('no more items are at work than `concurrency` allows', ({ events }) => {
  for (const { state, type } of stepThrough(events)) {
    if (type !== 'NodeStarted') continue;
    const acting = [...state.index.flying].filter((id) => {
      const { phase, spec } = state.nodes.get(id);
      return phase.type === 'Running' && phase.flight.type === 'perform' && isPerformed(spec.method.action);
    });
    for (const [id, { ids }] of state.index.children) {
      const { concurrency = Infinity } = state.nodes.get(id).spec.method.action;
      const busy = [...ids].filter((item) => !item.includes(':') && acting.some((inner) => inner.startsWith(item)));
      ok(busy.length <= concurrency, `${busy} ran together.`);
    }
  }
});

property('no gate is weakened', (story) => {
  for (const { spec } of instancesOf(story).filter(({ origin }) => origin !== 'repair')) {
    const { schema, check, minScores } = story.state.index.definitions.get(spec.id).written;
    same([spec.schema, spec.check, spec.minScores], [schema, check, minScores]);
  }
});

property(
  'a branch, an item or a round that no longer applies is undone',
  (story) => {
    for (const node of instancesOf(story)) {
      const applies = !node.removed && node.phase.type !== 'Skipped';
      for (const { key, status, method, waived } of node.effects ?? []) {
        const isExcused = !isUndoable(method) || status === 'UNDONE' || status === 'STUCK' || waived;
        ok(isExcused || (applies && key === jobOf(story.state, node).key), `${key} was not undone.`);
      }
    }
  },
  isCompleted,
);

property(
  'what a completed run holds follows from its final outputs, whatever was corrected on the way',
  (story) => {
    const { state, render } = story;
    const lastJobs = new Map(story.ordered('perform').map(({ job }) => [job.node.id, job]));
    const supplied = new Set();
    for (const { type, data } of story.events) {
      if (data.suppliedBy) supplied.add(data.nodeId);
      else if (type === 'NodeStarted' || type === 'ChildrenOpened') supplied.delete(data.nodeId);
    }
    const isSupplied = (id) => id && (supplied.has(id) || isSupplied(state.nodes.get(id).parent));
    for (const node of instancesOf(story)) {
      const { id, method, if: condition, with: given } = node.spec;
      const { action } = method;
      if (node.removed || node.origin === 'repair' || isSupplied(id)) continue;
      const rendered = (template, job = jobOf(state, node)) => plain(render.value(template, job).value);
      if (node.phase.why === 'condition') same(rendered(condition), false, `${id} should have run.`);
      if (node.phase.type !== 'Done') continue;
      if (condition) same(rendered(condition), true, `${id} should have been skipped.`);
      if (action.type === 'value') same(plain(node.output), rendered(action.value), `${id} is out of date.`);
      if (lastJobs.has(id)) same(rendered(given), rendered(given, lastJobs.get(id)), `${id} ran on old inputs.`);
      const children = instancesOf(story).filter(
        ({ parent, origin, removed }) => parent === id && origin !== 'repair' && !removed,
      );
      const outputs = children.map(({ output }) => output);
      if (action.type === 'group' && action.output) same(node.output, outputs[0], `${id} is out of date.`);
      if (action.type === 'repeat') same(node.output, action.collect ? outputs : outputs.at(-1), `${id} lost a round.`);
      if (action.type !== 'each') continue;
      const items = children.sort((a, b) => a.scope.index - b.scope.index);
      same(
        [items.map(({ scope }) => scope.item), items.map(({ output }) => output)],
        [rendered(action.items), node.output],
        `The items of ${id} are not those of its list.`,
      );
    }
  },
  isCompleted,
);

property('replay gives the live state, and so do its records', ({ state, events }) => {
  const records = plain(recordsOf(state));
  same(plain(recordsOf(rebuild(events))), records);
  const { index } = restore(records);
  const summaryOf = ({ counts, settled, takenEvents, bytes, children }) => [
    counts,
    settled,
    takenEvents,
    bytes,
    children,
  ];
  same(summaryOf(index), summaryOf(state.index));
  for (const [id, unmet] of index.unmet) same(state.index.unmet.get(id), unmet);
});

property("the costs of a run's repairs add up to what it says they cost", ({ state: { head }, mutations }) => {
  const logged = mutations.reduce((sum, { id, repairId, actualUsd = 0 }) => sum + (id === repairId ? actualUsd : 0), 0);
  ok(Math.abs(logged - head.spentOnRepairs.usd) < 1e-9 && logged <= head.spent.usd + 1e-9);
});
