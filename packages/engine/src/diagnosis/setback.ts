import { modelsOf } from '../graph/action.ts';
import type { Setback } from '../ladder/climb.ts';
import type { NodeState, RunState } from '../run/state.ts';
import type { Failure } from './failure.ts';
import { failureFingerprint, wayOf } from './fingerprint.ts';

export function setbackOf(state: RunState, { spec }: NodeState, failure: Failure): Setback {
  const { skill, action } = spec.method;
  const accused = state.nodes.get(failure.blame ?? '');
  return {
    approach: skill ?? modelsOf(action)[0] ?? action.type,
    kind: failure.kind,
    way: wayOf(failure),
    fingerprint: failureFingerprint(state.workflow.name, spec.id, failure),
    // The topic of an accusation is what the accused got wrong, so no specialist in it would help this node.
    topic: accused && accused.spec.id !== spec.id ? undefined : failure.topic,
  };
}
