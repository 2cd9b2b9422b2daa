import type { FailureFinding } from '../../core/events.ts';
import { nodeNamed } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import { flightOf } from '../../core/phase.ts';
import type { RunState } from '../../core/state.ts';
import { modelsOf } from '../../model/action.ts';
import type { Circumstances } from '../../model/diagnosis.ts';
import { canResend, type Failure, isRejection } from '../../model/failure.ts';
import { failureFingerprint, wayOf } from '../../model/fingerprint.ts';
import type { Json } from '../../model/json.ts';
import type { Setback } from '../../model/records/climb.ts';
import { diagnoseFailure } from './diagnose.ts';

export function setbackOf(state: RunState, node: Instance, failure: Failure): Setback {
  const { spec } = node;
  const { skill, action } = spec.method;
  const accused = nodeNamed(state, node, failure.blame);
  return {
    approach: skill ?? modelsOf(action)[0] ?? action.type,
    kind: failure.kind,
    way: wayOf(failure),
    fingerprint: failureFingerprint(state.workflow.name, spec.id, failure),
    // The topic of an accusation is what the accused got wrong, so no specialist in it would help this node.
    topic: accused && accused.spec.id !== spec.id ? undefined : failure.topic,
  };
}

function spendsOf(failure: Failure): FailureFinding['spends'] {
  if (failure.kind === 'CIRCUIT_OPEN') return 'wait';
  if (failure.kind === 'BLOCKED') return undefined;
  return isRejection(failure) ? 'rejection' : 'try';
}

/** All that is put on record about a failure. `output` is the answer that was found wrong, if there was one. */
export function findingOf(
  state: RunState,
  node: Instance,
  failure: Failure,
  circumstances: Circumstances,
  output?: Json,
): FailureFinding {
  const isOfAction = flightOf(node)?.type !== 'check';
  const unable = (failure.causes ?? []).filter(
    (cause) => !canResend(cause.failure) && cause.failure.kind !== 'CIRCUIT_OPEN',
  );
  return {
    failure,
    circumstances,
    diagnosis: diagnoseFailure(state, node, failure, circumstances, output),
    setback: setbackOf(state, node, failure),
    spends: spendsOf(failure),
    skipModels: isOfAction && unable.length > 0 ? unable.map(({ model }) => model) : undefined,
  };
}
