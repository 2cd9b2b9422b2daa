import type { NodeEvents } from '../core/events.ts';
import type { GateResult } from '../core/inputs.ts';
import type { Instance } from '../core/instance.ts';
import { jobOf } from '../core/job.ts';
import { flightOf } from '../core/phase.ts';
import type { RunState } from '../core/state.ts';
import type { Turn } from '../core/turn.ts';
import type { Circumstances } from '../model/diagnosis.ts';
import type { Failure } from '../model/failure.ts';
import type { Json } from '../model/json.ts';
import type { Footprint } from '../model/records/prior.ts';
import { named } from '../model/words.ts';
import type { NodeSpec } from '../model/workflow.ts';
import { removeDormantChildren } from './children.ts';

/** What the gate holds against an output: its schema's or its check's complaint, or the score that falls furthest short. */
export function rejectionOf({ minScores }: NodeSpec, { rejection, scores = {} }: GateResult): Failure | undefined {
  if (!minScores) return rejection;
  const [worst] = Object.entries(minScores)
    .map(([topic, minimum]) => ({ topic, minimum, score: Object.hasOwn(scores, topic) ? (scores[topic] ?? 1) : 1 }))
    .filter(({ score, minimum }) => score < minimum)
    .sort((a, b) => a.score - a.minimum - (b.score - b.minimum));
  if (!worst) return rejection;
  const { topic, minimum, score } = worst;
  return {
    kind: 'CHECK_FAILED',
    message: `It scores ${score} on ${named(topic)}, and needs ${minimum}.`,
    ...rejection,
    topic: rejection?.topic ?? topic,
  };
}

/** The failure of an output that would take the run's outputs together past their limit. */
function overLimit({ workflow, index }: RunState, node: Instance, bytes = 0): Failure | undefined {
  const { maxBytes = Infinity } = workflow.policy;
  if (index.bytes - (node.bytes ?? 0) + bytes <= maxBytes) return undefined;
  const message = `With this output, the run's outputs together would be over the limit of ${maxBytes} bytes (the setting limits.runBytes).`;
  return { kind: 'ACTION_FAILED', message, retryable: false, needsPerson: true };
}

/** With no `output`, the candidate is the output. */
export function complete(turn: Turn, node: Instance, result: NodeEvents['NodeCompleted']): void {
  if (flightOf(node)) turn.rules.passing(turn, node);
  removeDormantChildren(turn, node);
  turn.emit('NodeCompleted', { nodeId: node.spec.id, ...result });
  turn.rules.settled(turn, node, result.suppliedBy !== undefined);
}

export function startCheck(turn: Turn, node: Instance): void {
  const nodeId = node.spec.id;
  if (!node.spec.check) {
    complete(turn, node, {});
  } else if (turn.draining) {
    turn.emit('NodeDeferred', { nodeId, resume: 'gate' });
  } else {
    turn.emit('NodeExamined', { nodeId, by: 'check' });
    turn.order({ type: 'check', job: jobOf(turn.state, node), output: node.candidate ?? null });
  }
}

/** Takes an output through the gate. `output` comes straight from the action; without one, the check has answered. */
export function passGate(
  turn: Turn,
  node: Instance,
  result: GateResult & Footprint,
  circumstances: Circumstances,
  output?: Json,
): void {
  const { spec } = node;
  const footprint = { reads: result.reads, bytes: result.bytes, code: result.code };
  const scores = result.scores && { ...node.scores, ...result.scores };
  const tooLarge = overLimit(turn.state, node, result.bytes);
  if (tooLarge) {
    turn.rules.failed(turn, node, { failure: tooLarge });
    return;
  }
  const failure = rejectionOf(spec, result);
  if (failure) {
    turn.rules.failed(turn, node, { failure, circumstances, output, scores, reads: result.reads });
    return;
  }
  const needsCheck = output !== undefined && spec.check !== undefined;
  const doubt = turn.rules.doubt(turn, node, output ?? node.candidate, circumstances);
  if (!needsCheck && !doubt) {
    complete(turn, node, { output, scores, ...footprint });
    return;
  }
  turn.emit('OutputProduced', {
    nodeId: spec.id,
    output: output === undefined ? (node.candidate ?? null) : output,
    scores: scores ?? node.scores,
    ...footprint,
  });
  if (needsCheck || !doubt) startCheck(turn, node);
  else turn.rules.audit(turn, node, doubt);
}
