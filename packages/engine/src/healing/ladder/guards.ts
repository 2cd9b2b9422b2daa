import { hasMoney } from '../../core/budget.ts';
import { nodeOf, resolveName } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import { builtOn } from '../../core/invalidate.ts';
import { resumeOf } from '../../core/phase.ts';
import type { RunState } from '../../core/state.ts';
import { modelsOf } from '../../model/action.ts';
import { isDeepEqual } from '../../model/equal.ts';
import { definitionIdOf } from '../../model/ids.ts';
import { callsModels, isRepeatable } from '../../model/method.ts';
import { type Effect, standingEffects } from '../../model/records/effect.ts';
import { MUTATION_RULES } from '../../model/records/mutation.ts';
import type { Repair } from '../../model/records/repair.ts';
import { named } from '../../model/words.ts';
import type { NodeSpec } from '../../model/workflow.ts';
import { canUndo } from '../../saga/compensation.ts';
import { waitsFor } from '../diagnosis/signatures.ts';
import { restrictionOf } from '../escalations/restriction.ts';
import { abandonedBy, answeringParts, upsetBy, withHelpers } from '../mutations/apply.ts';
import { addedBy, alteredBy, graphRefusal, specAfter } from '../mutations/graph-guards.ts';
import { altersGraph } from '../mutations/log.ts';
import { allowedModelsOf } from './models.ts';

const MAX_UNDONE_REPAIRS = 3;

type Guard = (state: RunState, node: Instance, repair: Repair) => string | undefined;

const onlyDrops = ({ changes }: Repair): boolean => changes.every(({ after }) => after.every(({ dropped }) => dropped));

function preventsRepeat(effect: Effect): boolean {
  return !effect.waived && (effect.status === 'STUCK' || !(canUndo(effect) || isRepeatable(effect.method)));
}

/** Why the node may not run again without a person's word, if it may not. */
export function ownObstacle(node: Instance): string | undefined {
  const effect = standingEffects(node).find(preventsRepeat);
  if (!effect) return undefined;
  if (effect.status === 'STUCK') return 'its undo keeps failing, so it cannot safely run again';
  const happened = effect.status === 'DONE' ? 'it has taken effect' : 'its outcome is unknown';
  return `${happened}, so it cannot safely run again unless it is declared \`idempotent\` or given an \`undo\``;
}

/** Whether its latest failure is from before what it is built on was redone. */
export function failedOnFormerInputs({ climb }: Instance): boolean {
  return climb !== undefined && !climb.isCurrent;
}

/** Why the work of these nodes may not be redone without a person's word, if it may not. */
export function sharedObstacle(nodes: Instance[]): string | undefined {
  const isFinal = (effect: Effect): boolean =>
    preventsRepeat(effect) || (effect.method.pivot === true && !effect.waived);
  const bound = nodes.filter((node) => standingEffects(node).some(isFinal)).map(({ spec }) => spec.id);
  return bound.length > 0 ? `${named(bound)} acted on it in a way that can be neither undone nor repeated` : undefined;
}

const sentence = (clause?: string): string | undefined =>
  clause && `${clause.charAt(0).toUpperCase()}${clause.slice(1)}.`;

/** The parts of a split node that the repair drops, or gives another action in place of joining them. */
function partsGivenUp(state: RunState, { spec }: Instance, { changes }: Repair): Instance[] {
  const after = specAfter(changes, spec.id);
  const isGivenUp = spec.parts && after && (after.dropped || !isDeepEqual(after.method, spec.method));
  return isGivenUp ? withHelpers(state, spec.parts ?? []) : [];
}

const neverTwice: Guard = (state, node, repair) => {
  const rerunsAction = !onlyDrops(repair) && (resumeOf(node) !== 'gate' || repair.changes.some(altersGraph));
  const redone = [
    ...builtOn(state, node),
    ...abandonedBy(state, node, repair),
    ...partsGivenUp(state, node, repair),
    ...repair.changes.flatMap((change) => upsetBy(state, node, change)),
  ];
  return sentence(
    (rerunsAction ? ownObstacle(node) : undefined) ?? sharedObstacle(redone.filter((other) => other !== node)),
  );
};

/** Its own failure lets any node be re-planned. A failure upstream does so unless it is committed, and any other only if it is exploratory. */
const commitment: Guard = (state, node, { changes, decisionId }) => {
  const own = new Set([node, ...answeringParts(state, node)].map(({ spec }) => spec.id));
  for (const { id, commitment: level = 'tentative' } of changes.flatMap(alteredBy)) {
    if (own.has(id) || level === 'exploratory' || !state.nodes.has(id)) continue;
    if (level === 'committed') return `${named(id)} is committed, so only its own failure may change it.`;
    if (!decisionId && !waitsFor(state, id, node)) return `${named(id)} has not failed, nor have its inputs changed.`;
  }
  return undefined;
};

const withinBudget: Guard = (state, _, { changes }) => {
  const calls = changes.flatMap(addedBy).filter(({ method }) => callsModels(method.action)).length;
  return calls > 0 && !hasMoney(state.head, calls - 1)
    ? 'The budget has too little left for the nodes that it would add.'
    : undefined;
};

const refusedContent: Guard = (_, node, { changes }) => {
  const asksModel = changes.some(({ after }) =>
    after.some(({ method, dropped }) => !dropped && callsModels(method.action)),
  );
  return node.climb?.failure.kind === 'CONTENT_FILTER' && asksModel
    ? 'Refused content is neither reworded nor sent to another model.'
    : undefined;
};

/** A merged call holds the data of each of its tasks, so each must allow its models. */
const ownModels: Guard = (state, _, { changes }) => {
  for (const spec of changes.filter(altersGraph).flatMap(({ after }) => after)) {
    const { action } = spec.method;
    const sources =
      action.type === 'joint'
        ? action.tasks.map(({ id }) => nodeOf(state, resolveName(state, spec.id, id) ?? id).spec)
        : [spec];
    for (const source of spec.dropped ? [] : sources) {
      const foreign = modelsOf(action).filter((id) => !allowedModelsOf(state, source).includes(id));
      if (foreign.length > 0)
        return `The data of ${named(definitionIdOf(source.id))} may not go to ${named(foreign)}, which its \`models\` leave out.`;
    }
  }
  return undefined;
};

/** To drop a node is to decide on it, and whoever decides on another may not be among its approvers. */
const ownApprovers: Guard = (state, node, { changes, decisionId }) => {
  const isOthers = ({ id, dropped }: NodeSpec): boolean =>
    dropped === true && id !== node.spec.id && state.nodes.has(id) && Boolean(restrictionOf(state, nodeOf(state, id)));
  const other = decisionId && changes.flatMap(alteredBy).find(isOthers);
  return other ? `${named(other.id)} has \`approve.by\`, so only its approvers may drop it.` : undefined;
};

const soundGraph: Guard = (state, _, { changes }) => graphRefusal(state, changes);

/** Whether the node's repairs keep cancelling each other, and this is one more that could. */
export function wouldThrash({ climb }: Instance, repair: Repair): boolean {
  const canBeUndone = repair.changes.some(({ type }) => MUTATION_RULES[type].saga === 'COMPENSATABLE');
  return (climb?.undone ?? 0) >= MAX_UNDONE_REPAIRS && canBeUndone && !onlyDrops(repair);
}

const thrashing: Guard = (_, node, repair) =>
  wouldThrash(node, repair)
    ? `${MAX_UNDONE_REPAIRS} repairs have been made and undone, so no more are made.`
    : undefined;

const FOR_ANYONE = [soundGraph, ownModels, ownApprovers, commitment, withinBudget];
/** A person who decides has seen the side effects, the refusal and the history. */
const WITHOUT_A_PERSON = [refusedContent, neverTwice, thrashing];

/** Why the repair may not be applied, if it may not. */
export function objectionTo(state: RunState, node: Instance, repair: Repair): string | undefined {
  for (const guard of repair.level === 5 ? FOR_ANYONE : [...WITHOUT_A_PERSON, ...FOR_ANYONE]) {
    const refusal = guard(state, node, repair);
    if (refusal) return refusal;
  }
  return undefined;
}
