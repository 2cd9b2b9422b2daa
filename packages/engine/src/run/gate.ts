import { overconfidence } from '../diagnosis/confidence.ts';
import type { Failure } from '../diagnosis/failure.ts';
import { observe } from '../diagnosis/observe.ts';
import { closeEscalation } from '../escalations/close.ts';
import type { NodeSpec } from '../graph/workflow.ts';
import type { Json } from '../json.ts';
import { askReviewers } from '../ladder/ask.ts';
import { fail } from '../ladder/fail.ts';
import { reviewersOf } from '../ladder/models.ts';
import { proveRepairs } from '../mutations/judge.ts';
import { named } from '../words.ts';
import { countSuccess } from './breaker-path.ts';
import type { NodeEvents } from './events.ts';
import type { Circumstances, GateResult } from './inputs.ts';
import { jobOf } from './job.ts';
import { nodeOf } from './run-index.ts';
import type { Footprint, NodeState } from './state.ts';
import type { Turn } from './turn.ts';

/** What the gate holds against an output: its schema's or its check's complaint, or the score that falls furthest short. */
export function rejectionOf({ minScores = {} }: NodeSpec, { rejection, scores = {} }: GateResult): Failure | undefined {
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

function warnOfDrafts(turn: Turn, { spec }: NodeState): void {
  const drafts = (spec.role ? [] : (spec.addedNeeds ?? []))
    .map((id) => nodeOf(turn.state, id).spec)
    .flatMap(({ role, standsFor = '' }) => (role?.type === 'draft' ? standsFor : []));
  if (drafts.length > 0)
    turn.warn('DEGRADED', spec.id, `The output of ${named(spec.id)} was built on a draft of ${named(drafts)}.`);
}

/** With no `output`, the candidate is the output. */
export function complete(turn: Turn, node: NodeState, result: NodeEvents['NodeCompleted']): void {
  if (node.flight && !node.flight.stale) countSuccess(turn, node);
  turn.emit('NodeCompleted', { nodeId: node.spec.id, ...result });
  if (!result.suppliedBy) {
    observe(turn, node, node.output, false);
    warnOfDrafts(turn, node);
  }
  closeEscalation(turn, node, { note: 'Its route is back.' });
  proveRepairs(turn, node);
}

export function startCheck(turn: Turn, node: NodeState): void {
  const nodeId = node.spec.id;
  if (!node.spec.check) {
    complete(turn, node, {});
  } else if (turn.draining) {
    turn.emit('NodeDeferred', { nodeId, next: 'check' });
  } else {
    turn.emit('NodeExamined', { nodeId, by: 'check' });
    turn.order({ type: 'check', job: jobOf(turn.state, node), output: node.candidate ?? null });
  }
}

/** Takes an output through the gate. `output` comes straight from the action; without one, the check has answered. */
export function admit(
  turn: Turn,
  node: NodeState,
  result: GateResult & Footprint,
  circumstances: Circumstances,
  output?: Json,
): void {
  const { spec } = node;
  const footprint = { reads: result.reads, bytes: result.bytes };
  const scores = result.scores && { ...node.scores, ...result.scores };
  const failure = rejectionOf(spec, result);
  if (failure) {
    fail(turn, node, { failure, circumstances, output, scores, reads: result.reads });
    return;
  }
  const needsCheck = output !== undefined && spec.check !== undefined;
  const doubt = overconfidence(output ?? node.candidate, circumstances.accuracy);
  const needsAudit = doubt !== undefined && !turn.draining && reviewersOf(turn.state, node).length > 0;
  if (!needsCheck && !needsAudit) {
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
  else askReviewers(turn, node, 'audit', doubt);
}
