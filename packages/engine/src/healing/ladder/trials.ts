// The names under which a node's repairs are compared from run to run.
import { definitionOf, prerequisitesOf } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import type { RunState } from '../../core/state.ts';
import { isPerformed, modelsOf } from '../../model/action.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { definitionIdOf } from '../../model/ids.ts';
import type { Trial } from '../../model/records/lesson.ts';
import type { Repair } from '../../model/records/repair.ts';
import type { NodeSpec } from '../../model/workflow.ts';
import { versionOf } from '../breakers/path.ts';
import type { Move, Situation } from './situation.ts';

/** How many of the steps upstream of a failure are looked at for one that it may be blamed on. */
const NEAREST = 40;

function subjectOf(workflow: string, definitionId: string, written: NodeSpec): string {
  return fingerprint(workflow, definitionId, versionOf(written));
}

function subjectIn(state: RunState, { spec: { id } }: Instance): string {
  return subjectOf(state.workflow.name, definitionIdOf(id), definitionOf(state, id).written);
}

/** The subjects whose repairs a failure of this node may lead to: its own, and those of the nearest steps upstream. */
export function subjectsAround(state: RunState, { spec }: Instance): string[] {
  const ids = new Set([spec.id]);
  for (const id of ids) for (const other of prerequisitesOf(state, id)) if (ids.size <= NEAREST) ids.add(other);
  const steps = [...ids].flatMap((id) => state.nodes.get(id) ?? []);
  const performed = steps.filter((node) => node.origin !== 'repair' && isPerformed(node.spec.method.action));
  return [...new Set(performed.map((node) => subjectIn(state, node)))];
}

/** The model that the repair puts first, if that is all that it does. */
export function modelIn({ patch = [], decisionId }: Repair): string | undefined {
  const [step] = patch;
  return !decisionId && patch.length === 1 && step?.type === 'REPLACE_NODE' ? step.llm?.models?.[0] : undefined;
}

function routeOf({ state, node: { spec } }: Situation): string {
  const { skill, action } = spec.method;
  if (skill !== definitionOf(state, spec.id).written.method.skill) return `skill:${skill}`;
  const [model] = modelsOf(action);
  return model === undefined ? '' : `model:${model}`;
}

export function repairIdOf(situation: Situation, move: Move): string {
  if ('ask' in move) return move.ask;
  if (move.strategy === 'PLANNER') return 'plan';
  const model = modelIn(move);
  return model === undefined ? (move.key ?? `${move.strategy}@${routeOf(situation)}`) : `model:${model}`;
}

/**
 * The node and the failure under which repairs are compared between runs. A helper has none, as it is in no file. A
 * failure may be worded otherwise at each try, so the first of its kind is used.
 */
export function troubleOf({ state, node, climb }: Situation): Omit<Trial, 'repair'> | undefined {
  const first = climb.setbacks.find(({ kind }) => kind === climb.failure.kind);
  return first && node.origin !== 'repair'
    ? { subject: subjectIn(state, node), failure: first.fingerprint }
    : undefined;
}

export function trialOf(situation: Situation, repair: Repair): Trial | undefined {
  const trouble = troubleOf(situation);
  return trouble && { ...trouble, repair: repairIdOf(situation, repair) };
}
