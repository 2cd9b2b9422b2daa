import { fileOf } from '../../core/graph.ts';
import { resumeOf } from '../../core/phase.ts';
import { answersItself } from '../../model/action.ts';
import { isOutage, isRejection } from '../../model/failure.ts';
import { isSafeToTry } from '../../model/method.ts';
import type { Repair } from '../../model/records/repair.ts';
import { named, quoteMessage } from '../../model/words.ts';
import { namedIn } from '../culprit/complaint.ts';
import { GraphEdit } from '../mutations/graph-edit.ts';
import { canHalve, halve, splitByField } from '../mutations/split.ts';
import { addHelper, skillsFor } from './level-2.ts';
import { cycleOf } from './level-4.ts';
import { analogize } from './memory.ts';
import { authorOf, reviewersOf, substituteModelsFor } from './models.ts';
import { alternatives, drop, feedbackOf, repairOf, switchModel } from './remedies.ts';
import { isCleared, reviewEvidence } from './review.ts';
import type { Offers, Situation } from './situation.ts';

const MAX_PLANS = 2;

function* specialize({ state, node, climb }: Situation): Generator<Repair> {
  const { id, method } = node.spec;
  const offered = isRejection(climb.failure) ? fileOf(state, id).skills.flatMap(({ topics }) => topics) : [];
  const topics = [...climb.setbacks.flatMap(({ topic }) => topic ?? []), ...namedIn(climb.failure.message, offered)];
  for (const skill of skillsFor(state, node, topics)) {
    if (skill.name === method.skill || !isSafeToTry(skill.method)) continue;
    const edit = addHelper(state, node.spec, skill, { role: { type: 'specialist', of: id } }, 'as a specialist');
    const key = `specialist:${skill.name}`;
    yield repairOf(edit, { level: 3, strategy: 'SPECIALIZE', key, expectedCost: 2, feedback: feedbackOf(climb) });
  }
}

function* otherFamily(situation: Situation): Generator<Repair> {
  const { state, node } = situation;
  const outsider = substituteModelsFor(state, node).find(({ family }) => family !== authorOf(state, node)?.family);
  yield* switchModel(situation, outsider?.id, { level: 3, strategy: 'OTHER_FAMILY', key: 'family', expectedCost: 2 });
}

function* restate({ state, node, climb }: Situation): Generator<Repair> {
  const { id, description, schema, method } = node.spec;
  if (method.action.type !== 'llm') return;
  const restatement = [
    'Earlier attempts at the task below failed. Work it out afresh, and check your answer before you give it.',
    description && `Its goal: ${description}`,
    schema && 'The answer must be JSON that fits the schema, and nothing else.',
    climb.failure.kind === 'TRUNCATED_OUTPUT' && 'Be as brief as the task allows.',
    // A complaint goes in as feedback, which the next one replaces.
    !isRejection(climb.failure) && `What went wrong: ${quoteMessage(climb.failure.message)}`,
  ]
    .filter(Boolean)
    .join('\n');
  const summary = `Restated the task of ${named(id)} from its goal, its schema and what went wrong.`;
  yield repairOf(new GraphEdit(state).replace(id, { restatement }, summary), {
    level: 3,
    strategy: 'RESTATE',
    key: 'restate',
    feedback: feedbackOf(climb),
  });
}

function* simplify({ state, node, climb }: Situation): Generator<Repair> {
  const { spec } = node;
  const terms = { level: 3, strategy: 'SIMPLIFY', feedback: feedbackOf(climb) } as const;
  if (canHalve(spec) && climb.failure.splitSize !== 1) {
    yield repairOf(halve(new GraphEdit(state), spec.id), { ...terms, key: 'split', expectedCost: 1.5 });
  }
  const byField = splitByField(new GraphEdit(state), spec.id);
  if (byField)
    yield repairOf(byField, { ...terms, key: 'fields', expectedCost: byField.get(spec.id).parts?.length ?? 2 });
}

/** Polya's strategies, each only against a failure that it could help with. */
function* variants(situation: Situation): Generator<Repair> {
  const { failure, diagnosis, verdicts = [] } = situation.climb;

  yield* specialize(situation);
  if (diagnosis.cognitive === 'CONFIDENT_INCORRECT' && !isCleared(verdicts)) yield* otherFamily(situation);
  yield* alternatives(situation, 3, 'ALTERNATIVE_SKILL');
  if (isRejection(failure) || failure.kind === 'TRUNCATED_OUTPUT' || failure.kind === 'EMPTY_OUTPUT') {
    yield* restate(situation);
    yield* simplify(situation);
  }
}

/** Why no new variant of the node is worth trying, if none is. */
function hopeless({ node, climb: { failure, diagnosis } }: Situation): string | undefined {
  if (resumeOf(node) === 'gate') return 'It is the check that fails, and no repair may change a gate.';
  if (node.origin === 'toolCall') return 'It is for the model that called it to find another way.';
  if (node.origin === 'turn') return 'It is one turn of a conversation, which cannot be put another way.';
  if (failure.atMax) return 'It has had all its turns, or goes in circles.';
  if (!answersItself(node.spec.method.action)) return 'It has no action of its own that could be done another way.';
  if (failure.kind === 'CONTENT_FILTER') return 'Refused content is neither reworded nor shown to a planner.';
  if (isOutage(failure)) return 'Its routes are down, and another wording or shape would need them too.';
  if (diagnosis.decomposition === 'TOPOLOGY') return 'However it is put, it would wait for the same node.';
  if (diagnosis.decomposition === 'META' && diagnosis.system !== 'BYZANTINE')
    return 'The plan itself is in doubt, which is for a person.';
  return undefined;
}

/** Level 3 looks for another way to do the node's job. */
export function* findAlternative(situation: Situation): Offers {
  const { state, node, climb } = situation;
  const { role } = node.spec;
  if (role) return `It is a helper of ${named(role.of)}, for which other ways are sought instead.`;
  const isSuspect = climb.diagnosis.cognitive === 'CONFIDENT_INCORRECT';
  if (isSuspect && !climb.verdicts && reviewersOf(state, node).length > 0) yield { ask: 'review' };
  const evidence = isSuspect ? reviewEvidence(climb) : [];
  const reason = hopeless(situation);

  yield* analogize(situation);
  if (!reason) {
    for (const repair of variants(situation)) yield { ...repair, evidence };
    if (state.workflow.policy.planner.length > 0 && climb.plans < MAX_PLANS) yield { ask: 'plan' };
  }
  if (!cycleOf(situation)) yield* drop(situation, 3, 'SIMPLIFY');
  return [...evidence, reason ?? 'No remembered fix, specialist or simpler form of the task is left to try.'].join(' ');
}
