// Random graphs, random failures, random people. Each case is a seed, so a failure names the one that shows it.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findCycle, isFinished, ReweaveError, recordsOf, replay, restore } from './index.ts';
import { blames, blockedOn, fails, outage, Story } from './testing/play.ts';

const RUNS = Number(process.env.PROPERTY_RUNS ?? 300);
const plain = (value) => JSON.parse(JSON.stringify(value));

function dice(seed) {
  let state = seed;
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), state | 1);
    return ((mixed ^ (mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61))) >>> 0) / 2 ** 32;
  };
  const below = (count) => Math.floor(next() * count);
  return { below, chance: (odds) => next() < odds, one: (...choices) => choices[below(choices.length)] };
}

function randomWorkflow({ below, chance, one }) {
  const ids = Array.from({ length: 1 + below(7) }, (_, n) => `n${n}`);
  const method = () =>
    one(
      { llm: ['a/m'] },
      { llm: ['a/m', 'b/m'] },
      { safe: true },
      { safe: true },
      { undo: true },
      { safe: true, undo: true },
      {},
      { pivot: true },
    );
  const node = (place) => ({
    ...method(),
    needs: ids.slice(0, place).filter(() => chance(0.45)),
    ...(chance(0.25) && { split: 'items', with: { items: [1, 2, 3, 4, 5] } }),
    ...(chance(0.25) && { alternatives: ['one', 'two'] }),
    ...(chance(0.2) && { schema: { type: 'object', properties: { a: {}, b: {} } } }),
    check: chance(0.3),
    optional: chance(0.15),
    approve: chance(0.08),
    commitment: one('committed', 'tentative', 'exploratory'),
  });
  return {
    nodes: Object.fromEntries(ids.map((id, place) => [id, node(place)])),
    skills: { one: { ...method(), topics: ['law'] }, two: { ...method(), topics: ['law', 'gap'] } },
    reviewers: one([], ['c/m']),
    planner: one([], ['c/m']),
    repair: one('auto', 'auto', 'auto', 'suggest', 'off'),
    concurrency: one(1, 32, 32),
    budget: one({}, {}, { tokens: 4000 }, { timeMs: 3000 }),
    escalation: { timeoutMs: 1_000_000, onTimeout: one('fail', 'notify', 'default') },
  };
}

/** Plays one seed to its end, calling `after` on each decision of the engine's. */
function randomStory(seed, after) {
  const roll = dice(seed);
  const { below, chance, one } = roll;
  const definition = randomWorkflow(roll);
  const ids = Object.keys(definition.nodes);
  const odds = one(0.2, 0.5, 0.9);
  const fault = () =>
    one(
      fails(
        one(
          'ACTION_FAILED',
          'NETWORK',
          'OUTCOME_UNKNOWN',
          'AUTH',
          'OVERLOADED',
          'CONTEXT_OVERFLOW',
          'TRUNCATED_OUTPUT',
          'CONTENT_FILTER',
          'EMPTY_OUTPUT',
        ),
      ),
      fails('INVALID_OUTPUT', 'no', { topic: one('law', undefined) }),
      fails('CONTEXT_OVERFLOW'),
      blockedOn(one(...ids, 'gap')),
      blames(one(...ids), { topic: 'law' }),
      outage('a'),
    );
  // Half of the steps always fail in one way, as that is what gets to the top of the ladder.
  const stepOf = () => {
    const habit = chance(0.5) ? fault() : undefined;
    return () => (chance(odds) ? (habit ?? fault()) : { confidence: one(0.5, 0.95) });
  };
  const byNode = (make) => Object.fromEntries(ids.map((id) => [id, make()]));
  const patch = () =>
    one(
      [{ type: 'ADD_EDGE', from: one(...ids), to: one(...ids) }],
      [
        { type: 'ADD_NODE', id: 'extra', skill: 'one' },
        { type: 'ADD_EDGE', from: 'extra', to: one(...ids) },
      ],
      [{ type: 'REPLACE_NODE', id: one(...ids), skill: 'two' }],
      [{ type: one('REMOVE_NODE', 'SPLIT_PARALLEL'), id: one(...ids) }],
    );
  const story = new Story(definition, {
    steps: byNode(stepOf),
    checks: byNode(
      () => () =>
        chance(odds / 2)
          ? one(fails('CHECK_FAILED', 'no', { topic: 'law' }), fails('NETWORK'), blames(one(...ids)))
          : undefined,
    ),
    undos: byNode(() => () => (chance(0.2) ? fails('ACTION_FAILED') : undefined)),
    circumstances: { accuracy: one(undefined, { outputs: 10, wrong: 8 }) },
    review: () => chance(0.4),
    plan: patch,
    pick: below,
    after,
  });
  const request = () => {
    const { id: escalationId = '', recommendations = [] } = story.escalation ?? {};
    const decision = one(
      { recommendationId: one(...recommendations)?.id },
      { action: one('APPROVE', 'RETRY', 'RETRY', 'SKIP', 'RAISE_BUDGET') },
      { action: 'APPLY_PATCH', patch: patch() },
      { action: 'PROVIDE_OUTPUT', output: { confidence: 1 } },
    );
    if (chance(0.7)) return { type: 'resolve', escalationId, decision: { by: 'operator', ...decision } };
    if (chance(0.1)) return { type: one('cancel', 'compensate'), by: 'operator' };
    return one({ type: 'probe', escalationId }, { type: 'flag', nodeId: one(...ids), by: 'operator', reason: 'wrong' });
  };
  story.isUnattended = chance(0.3);
  for (let turns = story.isUnattended ? 0 : 12; turns > 0; turns -= 1) {
    story.run(() => chance(0.05));
    try {
      if (chance(0.08)) story.crash();
      else if (chance(0.03) && !isFinished(story.status)) story.restore();
      else if (chance(0.05)) story.wait(1_000_000);
      else story.give(request());
    } catch (error) {
      if (!(error instanceof ReweaveError)) throw error;
    }
  }
  return story.run();
}

function property(name, check) {
  test(name, () =>
    fc.assert(
      fc.property(fc.noBias(fc.noShrink(fc.integer())), (seed) => void check(seed)),
      { seed: 20, numRuns: RUNS },
    ),
  );
}

property('the graph stays acyclic, and every edge has both its ends', (seed) => {
  let version = 0;
  randomStory(seed, ({ graph, state }) => {
    if (state.head.graphVersion === version) return;
    version = state.head.graphVersion;
    expect(findCycle(graph)).toBeUndefined();
    expect(graph.flatMap(({ needs }) => needs).filter((need) => !graph.some(({ id }) => id === need))).toEqual([]);
  });
});

property('no change goes unlogged, and a mutation followed by its inverse restores the graph', (seed) => {
  const { state, mutations, graph } = randomStory(seed);
  const logged = new Map(state.workflow.nodes.map((spec) => [spec.id, spec]));
  let version = 0;
  for (const { before, after, graphVersion, undoes } of mutations) {
    if (graphVersion === version) continue;
    version = graphVersion;
    expect(before.map(({ id }) => logged.get(id))).toEqual(before);
    for (const { id } of before) logged.delete(id);
    for (const spec of after) logged.set(spec.id, spec);
    if (!undoes) continue;
    const undone = state.mutations.get(undoes);
    expect(undone.saga).toBe('COMPENSATABLE');
    expect(undone.after.map(({ id }) => logged.get(id))).toEqual(
      undone.after.map(({ id }) => undone.before.find((spec) => spec.id === id)),
    );
  }
  expect(Object.fromEntries(logged)).toEqual(Object.fromEntries(graph.map((spec) => [spec.id, spec])));
});

property('levels are entered in order', (seed) => {
  const highest = new Map();
  for (const { type, data } of randomStory(seed).events) {
    if ((type === 'LevelPassed' || type === 'RepairStarted') && data.level < 5) {
      expect(data.level).toBeLessThanOrEqual((highest.get(data.nodeId) ?? 0) + 1);
      highest.set(data.nodeId, Math.max(highest.get(data.nodeId) ?? 0, data.level));
    }
    if (type === 'EscalationOpened' && data.escalation.kind === 'FAILURE') {
      expect(data.escalation.ladder.map(({ level }) => level)).toEqual(expect.arrayContaining([1, 2, 3, 4]));
    }
  }
});

property('every run ends, or pauses with something for a person to decide, within a bound', (seed) => {
  const story = randomStory(seed);
  const isAtRest = isFinished(story.status) || (story.status === 'PAUSED' && story.escalation !== undefined);
  expect(isAtRest, story.transcript).toBe(true);
  expect(story.ordered('perform').length).toBeLessThan(100 * story.state.workflow.nodes.length);
  expect(story.status !== 'FAILED' || story.letters.some(({ recovered }) => !recovered)).toBe(true);
});

property('with no person, an unsafe action is never repeated unless it was undone, and no gate is weakened', (seed) => {
  const story = randomStory(seed);
  for (const { id, schema, check, minScores } of story.state.workflow.nodes) {
    const now = story.node(id).spec;
    expect([now.schema, now.check, now.minScores]).toEqual([schema, check, minScores]);
  }
  if (!story.isUnattended) return;
  const standing = new Set();
  const flying = new Map();
  const jobs = story.ordered('perform').filter(({ job }) => !job.node.approve);
  for (const { type, data } of story.events) {
    const { nodeId, failure } = data;
    if (type === 'UndoFinished') standing.delete(nodeId);
    if (type === 'NodeStarted') {
      const [{ job }] = jobs.splice(
        jobs.findIndex((command) => command.job.node.id === nodeId),
        1,
      );
      expect(standing).not.toContain(nodeId);
      flying.set(nodeId, job.node.method.action.type === 'call' && !job.node.method.idempotent);
    } else if (['NodeCompleted', 'OutputProduced', 'NodeFailed', 'WorkDiscarded'].includes(type)) {
      if (flying.get(nodeId) && !failure?.didNothing) standing.add(nodeId);
      flying.delete(nodeId);
    }
  }
});

property('replay gives the live state, and so do its records', (seed) => {
  const { state, events } = randomStory(seed);
  const records = plain(recordsOf(state));
  expect(plain(recordsOf(replay(events)))).toEqual(records);
  const { index } = restore(records);
  expect(index.counts).toEqual(state.index.counts);
  for (const [id, unmet] of index.unmet) expect(state.index.unmet.get(id)).toBe(unmet);
});

property("the costs of a run's repairs add up to what it says they cost", (seed) => {
  const { state, mutations } = randomStory(seed);
  const logged = mutations.reduce((sum, { id, repairId, actualUsd = 0 }) => sum + (id === repairId ? actualUsd : 0), 0);
  expect(logged).toBeCloseTo(state.head.spentOnRepairs.usd);
  expect(logged).toBeLessThanOrEqual(state.head.spent.usd + 1e-9);
});
