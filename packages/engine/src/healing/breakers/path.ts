import { definitionOf } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import { flightOf } from '../../core/phase.ts';
import type { RunState } from '../../core/state.ts';
import type { Turn } from '../../core/turn.ts';
import { isPerformed, modelsOf } from '../../model/action.ts';
import { ALL_CLOSED, type BreakerRef, breakerRef, type PathStates } from '../../model/breaker.ts';
import { type Failure, type FailureKind, isRejection, isServiceFault, kindForBreaker } from '../../model/failure.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { definitionIdOf } from '../../model/ids.ts';
import { stringifyJson } from '../../model/json.ts';
import { callsModels } from '../../model/method.ts';
import type { Method, NodeSpec, Workflow } from '../../model/workflow.ts';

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
const known = new WeakMap<NodeSpec | Method, string>();

function remembered(definition: NodeSpec | Method, content: unknown): string {
  const version = known.get(definition) ?? fingerprint(stringifyJson(content));
  known.set(definition, version);
  return version;
}

/** Changes with any edit of the node as written. */
export function versionOf(written: NodeSpec): string {
  return remembered(written, written);
}

/** The breaker of a node as its author wrote it, for all its items and rounds. An edit gives it a new one. */
export function nodeBreaker(workflow: Workflow, written: NodeSpec, definitionId = written.id): BreakerRef {
  return breakerRef('NODE', `${workflow.name}/${definitionId}`, versionOf(written));
}

export function skillBreaker(method: Method): BreakerRef | undefined {
  return method.skill ? breakerRef('SKILL', method.skill, remembered(method, method.action)) : undefined;
}

/** The skill and node breakers on the node's path. Its own says nothing of a helper, or of an alternative in its place. */
export function breakersOf(
  state: RunState,
  { spec: { id, method }, origin }: Instance,
): { skill?: BreakerRef; node?: BreakerRef } {
  if (!isPerformed(method.action) || origin === 'turn') return {};
  const { written } = definitionOf(state, id);
  const isAsWritten = origin !== 'repair' && (!method.skill || method.skill === written.method.skill);
  return {
    skill: skillBreaker(method),
    node: isAsWritten ? nodeBreaker(state.workflow, written, definitionIdOf(id)) : undefined,
  };
}

/** The breakers of each model of the node's chain, and of its provider. */
export function modelBreakersOf({ spec }: Instance): BreakerRef[] {
  return modelsOf(spec.method.action).flatMap((model) => [
    breakerRef('MODEL', model),
    breakerRef('PROVIDER', model.split('/', 1)[0] as string),
  ]);
}

/** Those that must admit the next try. None refuses what a person has asked for, and a replay is that. */
export function admittingBreakers(state: RunState, node: Instance): BreakerRef[] {
  if (node.forced || state.head.replayOf) return [];
  const path = breakersOf(state, node);
  return [path.skill, node.admitted && !node.escalationId ? undefined : path.node].filter((ref) => ref !== undefined);
}

/** The one breaker whose domain the failure lies in, if the models' breakers have not had it already. */
export function domainOf(state: RunState, node: Instance, failure: Failure): BreakerRef | undefined {
  if (failure.needsPerson) return undefined;
  const path = breakersOf(state, node);
  if (isRejection(failure)) return path.node;
  if (failure.countedAgainst || flightOf(node)?.type !== 'perform' || !ACTION_FAULTS.has(failure.kind))
    return undefined;
  if (callsModels(node.spec.method.action)) return failure.kind === 'TIMEOUT' ? path.skill : undefined;
  // A model's arguments must not be able to shut a tool for everyone.
  if (node.origin === 'toolCall' && !isServiceFault('SKILL', kindForBreaker(failure))) return undefined;
  return path.skill ?? path.node;
}

/** A node's own breaker counts once a run. A parked node's probe counts only as that of a half-open breaker. */
function isCounted(node: Instance, { scope }: BreakerRef, states = ALL_CLOSED): boolean {
  if (node.escalationId) return states[scope === 'NODE' ? 'node' : 'skill'] === 'HALF_OPEN';
  return !(scope === 'NODE' && node.counted);
}

/** Counts the failure against that breaker, and returns it so marked. */
export function countFailure(
  turn: Turn,
  node: Instance,
  failure: Failure,
  breaker?: BreakerRef,
  states?: PathStates,
): Failure {
  const counts = breaker && isCounted(node, breaker, states);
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

export function countSuccess(turn: Turn, node: Instance): void {
  if (!isPerformed(node.spec.method.action)) return;
  const path = breakersOf(turn.state, node);
  const results = [path.skill, path.node].filter((ref) => ref !== undefined).map((breaker) => ({ breaker }));
  turn.order({ type: 'count', nodeId: node.spec.id, results });
}
