import { type BreakerRef, breakerRef } from '../breakers/names.ts';
import { type Failure, type FailureKind, isRejection, kindForBreaker } from '../diagnosis/failure.ts';
import { fingerprint } from '../diagnosis/fingerprint.ts';
import { modelsOf } from '../graph/action.ts';
import { callsModels } from '../graph/method.ts';
import type { Method, NodeSpec, Workflow } from '../graph/workflow.ts';
import { stringifyJson } from '../json.ts';
import type { NodeState, RunState } from './state.ts';
import type { Turn } from './turn.ts';

/** What an action's own fault can look like. The other kinds are faults of the request, or of the graph. */
const ACTION_FAULTS: ReadonlySet<FailureKind> = new Set([
  'ACTION_FAILED',
  'OUTCOME_UNKNOWN',
  'NETWORK',
  'TIMEOUT',
  'SERVER_ERROR',
  'OVERLOADED',
  'RATE_LIMIT',
  'AUTH',
  'QUOTA',
]);

/** Definitions never change, and every step of every run asks for these. */
const known = new WeakMap<NodeSpec | Method, BreakerRef>();

function remembered(definition: NodeSpec | Method, make: () => BreakerRef): BreakerRef {
  const ref = known.get(definition) ?? make();
  known.set(definition, ref);
  return ref;
}

/** Changes with any edit of the node. */
export function definitionOf(spec: NodeSpec | undefined): string {
  return fingerprint(stringifyJson(spec));
}

/** The breaker of a node as its author wrote it. An edit gives it a new one. */
export function nodeBreaker(workflow: Workflow, spec: NodeSpec): BreakerRef {
  return remembered(spec, () => breakerRef('NODE', `${workflow.name}/${spec.id}`, definitionOf(spec)));
}

export function skillBreaker(method: Method): BreakerRef | undefined {
  const { skill, action } = method;
  return skill ? remembered(method, () => breakerRef('SKILL', skill, fingerprint(stringifyJson(action)))) : undefined;
}

/** The skill and node breakers on the node's path. Its own says nothing of a helper, or of an alternative in its place. */
export function breakersOf(
  { workflow, index }: RunState,
  { spec }: NodeState,
): { skill?: BreakerRef; node?: BreakerRef } {
  const { method } = spec;
  const { skill } = method;
  const authored = index.authored.get(spec.id);
  return {
    skill: skillBreaker(method),
    node: authored && (!skill || skill === authored.method.skill) ? nodeBreaker(workflow, authored) : undefined,
  };
}

/** The breakers of each model of the node's chain, and of its provider. */
export function modelBreakersOf({ spec }: NodeState): BreakerRef[] {
  return modelsOf(spec.method.action).flatMap((model) => [
    breakerRef('MODEL', model),
    breakerRef('PROVIDER', model.split('/', 1)[0] as string),
  ]);
}

/** Those that must admit the next try. None refuses what a person has asked for, and a replay is that. */
export function gatekeepers(state: RunState, node: NodeState): BreakerRef[] {
  if (node.forced || state.head.replayOf) return [];
  const path = breakersOf(state, node);
  return [path.skill, node.admitted ? undefined : path.node].filter((ref) => ref !== undefined);
}

/** The one breaker whose domain the failure lies in, if the models' breakers have not had it already. */
export function domainOf(state: RunState, node: NodeState, failure: Failure): BreakerRef | undefined {
  if (failure.needsPerson) return undefined;
  const path = breakersOf(state, node);
  if (isRejection(failure)) return path.node;
  if (failure.countedAgainst || node.flight?.type !== 'perform' || !ACTION_FAULTS.has(failure.kind)) return undefined;
  if (callsModels(node.spec.method.action)) return failure.kind === 'TIMEOUT' ? path.skill : undefined;
  return path.skill ?? path.node;
}

/** Counts the failure against that breaker, which for a node's own is once a run, and returns it so marked. */
export function countFailure(turn: Turn, node: NodeState, failure: Failure, breaker?: BreakerRef): Failure {
  const counts = breaker && !(breaker.scope === 'NODE' && node.counted);
  const marked = breaker
    ? { ...failure, breakerId: breaker.id, countedAgainst: counts ? breaker.scope : undefined }
    : failure;
  turn.order({
    type: 'count',
    nodeId: node.spec.id,
    results: counts ? [{ breaker, failure: { ...marked, kind: kindForBreaker(failure) } }] : [],
  });
  return marked;
}

export function countSuccess(turn: Turn, node: NodeState): void {
  const results = Object.values(breakersOf(turn.state, node)).flatMap((breaker) => (breaker ? [{ breaker }] : []));
  turn.order({ type: 'count', nodeId: node.spec.id, results });
}
