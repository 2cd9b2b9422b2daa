// A random workflow under random failures and random people. A seed fixes all of it.

import { definitionIdOf, isFinished, nextWakeAt, planReplay, ReweaveError, waitOf } from '../index.ts';
import { dice } from './dice.ts';
import { blames, blockedOn, fails, outage, Story } from './play.ts';
import { NAMES, randomWorkflow } from './random-workflow.ts';
import { rendererFor } from './renderer.ts';

const KINDS = [
  'ACTION_FAILED',
  'NETWORK',
  'OUTCOME_UNKNOWN',
  'AUTH',
  'OVERLOADED',
  'CONTEXT_OVERFLOW',
  'TRUNCATED_OUTPUT',
  'CONTENT_FILTER',
  'EMPTY_OUTPUT',
];

/** Gives each node as written an answer of its own, which its items, rounds and helpers share. */
function byDefinition(make) {
  const made = new Map();
  const get = (_, id) => {
    if (!/^n\d/.test(id)) return undefined;
    const path = definitionIdOf(id);
    if (!made.has(path)) made.set(path, make());
    return made.get(path);
  };
  return new Proxy({}, { get });
}

function patchOf({ one }, names) {
  return one(
    [{ type: 'ADD_EDGE', from: one(...names), to: one(...names) }],
    [
      { type: 'ADD_NODE', id: 'extra', skill: 'one' },
      { type: 'ADD_EDGE', from: 'extra', to: one(...names) },
    ],
    [{ type: 'REPLACE_NODE', id: one(...names), skill: 'two' }],
    [{ type: one('REMOVE_NODE', 'SPLIT_PARALLEL'), id: one(...names) }],
  );
}

/** Steps, checks and undos fail as often as `script.odds` says. */
function scriptOf(roll, names) {
  const { below, chance, one } = roll;
  const fault = () =>
    one(
      fails(one(...KINDS)),
      fails('INVALID_OUTPUT', 'no', { topic: one('law', undefined) }),
      fails('CONTEXT_OVERFLOW'),
      blockedOn(one(...names, 'gap')),
      blames(one(...names), { topic: 'law' }),
      outage('a'),
    );
  // Half of the steps always fail in one way, as that is what gets to the top of the ladder.
  const stepOf = () => {
    const habit = chance(0.5) ? fault() : undefined;
    return () => (chance(script.odds) ? (habit ?? fault()) : { confidence: one(0.5, 0.95), value: below(10) });
  };
  const complaint = () => one(fails('CHECK_FAILED', 'no', { topic: 'law' }), fails('NETWORK'), blames(one(...names)));
  const script = {
    odds: one(0, 0.1, 0.2, 0.5, 0.9),
    steps: byDefinition(stepOf),
    checks: byDefinition(() => () => (chance(script.odds / 2) ? complaint() : undefined)),
    undos: byDefinition(() => () => (chance(script.odds / 2) ? fails('ACTION_FAILED') : undefined)),
    circumstances: { accuracy: one(undefined, undefined, { outputs: 10, wrong: 8 }) },
    review: () => script.odds === 0 || chance(0.4),
    plan: () => patchOf(roll, names),
    pick: below,
  };
  return script;
}

const openIn = ({ state }) => [...state.escalations.values()].filter(({ status }) => status === 'OPEN');

function requestOf(roll, story, names) {
  const { below, chance, one } = roll;
  const { id: escalationId, recommendations, actions } = one(...openIn(story)) ?? {};
  if (chance(0.03)) return { type: one('cancel', 'compensate'), by: 'operator' };
  if (!escalationId || chance(0.2)) {
    const nodeId = one(...Object.keys(story.definition.nodes), ...story.state.nodes.keys());
    return { type: 'flag', nodeId, by: 'operator', reason: 'wrong' };
  }
  if (chance(0.1)) return { type: 'probe', escalationId };
  const decision = one(
    { recommendationId: recommendations[0].id },
    { recommendationId: one(...recommendations).id },
    { action: one(...actions.filter((action) => action !== 'ABORT')) },
    { action: 'APPROVE', with: { amount: 4 } },
    { action: 'APPLY_PATCH', patch: patchOf(roll, names) },
    { action: 'PROVIDE_OUTPUT', output: { confidence: 1, value: below(10) } },
  );
  return { type: 'resolve', escalationId, decision: { by: 'operator', ...decision } };
}

function meddle(roll, story, names) {
  const { below, chance, one } = roll;
  story.run(() => chance(0.08));
  try {
    if (chance(0.08)) story.crash();
    else if (chance(0.02) && !isFinished(story.status)) story.restore();
    else if (chance(0.06)) story.wait(one(5000, 5000, 1_000_000));
    else if (story.state.index.counts.sleeping > 0 && chance(0.4)) story.send('ping', one(undefined, 'k'), below(10));
    else if (!story.isUnattended) story.give(requestOf(roll, story, names));
  } catch (error) {
    if (!(error instanceof ReweaveError)) throw error;
  }
}

/** What a person does who only wants the run to get on. A node that keeps coming back is given its output. */
function helpfulDecision(story, { nodeId, kind, actions }) {
  const times = [...story.state.escalations.values()].filter((other) => other.nodeId === nodeId).length;
  if (kind === 'BUDGET') return { action: 'RAISE_BUDGET', budget: { tokens: 1e9, timeMs: 1e12 } };
  if (actions.includes('PROVIDE_OUTPUT') && (kind === 'QUESTION' || times > 4))
    return { action: 'PROVIDE_OUTPUT', output: times };
  return { action: kind !== 'APPROVAL' && actions.includes('RETRY') ? 'RETRY' : 'APPROVE' };
}

/** Nothing fails any more, and all that the run waits for comes. It stops early if the run waits for nothing. */
function seeThrough(story) {
  story.script.odds = 0;
  for (let turns = 0; turns < 1000; turns += 1) {
    const { escalation, state } = story.run();
    const event = [...state.nodes.values()].map(waitOf).find((wait) => wait?.type === 'event');
    if (escalation) story.resolve(helpfulDecision(story, escalation));
    else if (isFinished(story.status)) return;
    else if (event) story.send(event.name, event.key, turns);
    else if (nextWakeAt(state) === undefined) return;
    else story.wait(Math.max(nextWakeAt(state) - story.now, 0));
  }
}

/**
 * Plays a run to its end, and then its replay if it ended badly. `after` is called on each of the engine's decisions,
 * and whatever is thrown is left in the story's `error`.
 */
export function randomStories(seed, after) {
  const roll = dice(seed);
  const definition = randomWorkflow(roll);
  const names = NAMES.slice(0, Math.max(2, Object.keys(definition.nodes).length));
  const play = (input, prior) => {
    const story = new Story(definition, Object.assign(scriptOf(roll, names), { input, prior, after }));
    Object.assign(story, { seed, definition, isUnattended: roll.chance(0.15) });
    try {
      for (let bouts = 2; bouts > 0; bouts -= 1) {
        for (let turns = 8; turns > 0; turns -= 1) meddle(roll, story, names);
        if (story.isUnattended) return story.run();
        seeThrough(story);
      }
    } catch (error) {
      story.error = error;
    }
    return story;
  };
  const first = play({ value: roll.below(10) });
  const { state, render: before, script } = first;
  if (first.error || !state.head.ending) return [first];
  const input = roll.one(script.input, { value: roll.below(10) });
  const { prior } = planReplay({ state, before, workflow: state.workflow, after: rendererFor(input) }, input);
  return [first, Object.assign(play(input, structuredClone(prior)), { replayed: first })];
}
