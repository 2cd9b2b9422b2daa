import { isConfident, pointsUpstream } from '../diagnosis/confidence.ts';
import { type Failure, isRejection } from '../diagnosis/failure.ts';
import { callsModels } from '../graph/method.ts';
import type { NodeSpec } from '../graph/workflow.ts';
import type { Json } from '../json.ts';
import { noteFailure, renewTries } from '../ladder/evolve.ts';
import { registerEffect, settleEffect } from '../saga/evolve.ts';
import { addAttempt, attemptCount, lastAction } from './attempts.ts';
import type { AboutNode, Evolvers, NodeEvents } from './events.ts';
import { changeNode, nodeOf } from './run-index.ts';
import { charge } from './spend.ts';
import type { Flight, Footprint, NodeState, NodeStatus, RunState } from './state.ts';

const STATUS_IN_FLIGHT: Record<Flight['type'], NodeStatus> = {
  perform: 'RUNNING',
  preview: 'RUNNING',
  check: 'VERIFYING',
  audit: 'VERIFYING',
  review: 'VERIFYING',
  plan: 'RETRYING',
};

/** The share of a whole node's work that one try of this one is. */
function weightOf({ role, method: { action } }: NodeSpec): number {
  if (action.type === 'pick' || action.type === 'join') return 0;
  if (action.type === 'joint') return action.tasks.length;
  return role?.type === 'part' ? 2 ** -role.cuts.length : 1;
}

function takeOff(node: NodeState, type: Flight['type']): void {
  node.flight = { type, after: attemptCount(node) };
  node.status = STATUS_IN_FLIGHT[type];
  node.next = undefined;
}

/** Ends the flight. If it ran the action, that leaves an attempt, and perhaps a side effect. */
function land(state: RunState, node: NodeState, at: number, result: { output?: Json; failure?: Failure }): void {
  const { flight } = node;
  node.flight = undefined;
  if (flight?.type !== 'perform') return;
  settleEffect(state, node, result);
  if (result.failure?.kind !== 'CIRCUIT_OPEN') node.admitted = true;
  if (attemptCount(node) === flight.after) addAttempt(node, { purpose: 'ACTION', startedAt: at });
  const attempt = lastAction(node);
  if (attempt) attempt.finishedAt ??= at;
}

function noteFootprint(node: NodeState, { reads, bytes }: Footprint): void {
  if (reads) node.reads = reads;
  if (bytes !== undefined) node.bytes = bytes;
}

function clearResult(node: NodeState): void {
  Object.assign(node, { output: undefined, retryAt: undefined, knockOnOf: undefined, reused: undefined });
  Object.assign(node, { doubters: undefined, upheld: undefined, status: 'PENDING' });
}

/** Keeps, with each confident output that the node read, whether the node is failing on it. */
function doubt(state: RunState, { spec }: NodeState, failing: boolean): void {
  for (const need of spec.needs) {
    const { output, doubters = [] } = nodeOf(state, need);
    if (!isConfident(output) || doubters.includes(spec.id) === failing || (failing && doubters.length > 1)) continue;
    changeNode(state, need, (producer) => {
      producer.doubters = failing ? [...doubters, spec.id] : doubters.filter((id) => id !== spec.id);
    });
  }
}

export const NODE_EVOLVERS: Evolvers<AboutNode<NodeEvents>> = {
  NodeStarted: (state, { nodeId }, at) =>
    changeNode(state, nodeId, (node) => {
      const { method } = node.spec;
      takeOff(node, 'perform');
      node.tries += 1;
      node.runs += weightOf(node.spec);
      node.reused = node.reads = undefined;
      node.scores = node.candidate = node.answeredBy = node.unaffordable = undefined;
      if (!callsModels(method.action)) addAttempt(node, { purpose: 'ACTION', skill: method.skill, startedAt: at });
      registerEffect(state, node);
    }),

  NodeExamined: (state, { nodeId, by }, at) =>
    changeNode(state, nodeId, (node) => {
      takeOff(node, by);
      if (by === 'preview' && (node.compared || !node.prior?.digest)) node.shownAt = at;
    }),

  WorkCompared: (state, { nodeId, keeps }) =>
    changeNode(state, nodeId, (node) => {
      const { key, output, scores, reads } = node.prior ?? {};
      Object.assign(node, { compared: true, status: 'PENDING' });
      if (keeps === 'output') Object.assign(node, { candidate: output, scores, reads, reused: true });
      if (keeps === 'key' && key) Object.assign(node, { keyRunId: key.runId, generation: key.generation });
    }),

  ModelCalled: (state, { nodeId, ...call }, at) =>
    changeNode(state, nodeId, (node) => {
      const skill = call.purpose === 'ACTION' ? node.spec.method.skill : undefined;
      addAttempt(node, { ...call, skill, startedAt: at });
      node.unaffordable = undefined;
      if (call.purpose === 'ACTION') node.answeredBy = undefined;
    }),

  CallRefused: (state, { nodeId, cost }) =>
    changeNode(state, nodeId, (node) => Object.assign(node, { unaffordable: cost })),

  ModelAnswered: (state, { nodeId, attempt: number, ...answer }, at) =>
    changeNode(state, nodeId, (node) => {
      const attempt = node.attempts.findLast((candidate) => candidate.number === number);
      if (!attempt) return;
      charge(state, node, Object.assign(attempt, answer, { finishedAt: at, reserved: undefined }));
      if (attempt.purpose === 'ACTION' && !answer.failure && !answer.abandoned) node.answeredBy = number;
    }),

  OutputProduced: (state, { nodeId, output, scores, ...footprint }, at) =>
    changeNode(state, nodeId, (node) => {
      land(state, node, at, { output });
      Object.assign(node, { candidate: output, scores });
      noteFootprint(node, footprint);
    }),

  NodeCompleted: (state, { nodeId, output, scores, suppliedBy, ...footprint }, at) =>
    changeNode(state, nodeId, (node) => {
      if (!node.flight?.stale) land(state, node, at, { output });
      if (node.climb) doubt(state, node, false);
      node.output = output === undefined ? node.candidate : output;
      node.scores = scores ?? node.scores;
      node.status = 'COMPLETED';

      if (suppliedBy) node.upheld = true;
      noteFootprint(node, footprint);
      node.candidate = node.rejected = node.next = node.forced = undefined;
    }),

  NodeSkipped: (state, { nodeId }) =>
    changeNode(state, nodeId, (node) => {
      doubt(state, node, false);
      Object.assign(node, { status: 'SKIPPED', output: node.spec.default ?? null, candidate: undefined });
    }),

  NodeFailed: (state, { nodeId, output, scores, knockOnOf, reads, ...found }, at) =>
    changeNode(state, nodeId, (node) => {
      const { failure, diagnosis } = found;
      const uncheckable = node.flight?.type === 'check' && !isRejection(failure) && !failure.blockedOn && !knockOnOf;
      land(state, node, at, { output, failure });
      const attempt = lastAction(node);
      if (attempt) Object.assign(attempt, { failure: attempt.failure ?? failure, diagnosis });
      if (output !== undefined) node.candidate = output;
      noteFootprint(node, { reads });
      if (failure.countedAgainst === 'NODE') node.counted = true;
      if (pointsUpstream(failure)) doubt(state, node, true);
      Object.assign(node, { status: 'FAILED', scores: scores ?? node.scores, knockOnOf, forced: undefined });
      node.next = uncheckable ? 'check' : undefined;
      noteFailure(state, node, found);
    }),

  NodeQueued: (state, { nodeId, retryAt, feedback, forced, approved, approvedCode }) =>
    changeNode(state, nodeId, (node) => {
      if (feedback) node.rejected = node.candidate === undefined ? node.rejected : node.candidate;
      clearResult(node);
      Object.assign(node, {
        retryAt,
        forced,
        feedback: feedback ?? node.feedback,
        approved: approved ?? node.approved,
      });
      if (approved) node.approvedCode = approvedCode;
      if (retryAt !== undefined) node.status = 'RETRYING';
      if (node.next === 'check') node.tries += 1;
      else node.next = undefined;
      if (node.climb && (forced || feedback || node.escalationId)) node.climb.skipModels = [];
    }),

  NodeDeferred: (state, { nodeId, next }) =>
    changeNode(state, nodeId, (node) => {
      Object.assign(node, { status: 'PENDING', retryAt: undefined, knockOnOf: undefined, next: next ?? node.next });
    }),

  NodeInvalidated: (state, { nodeId, because }) =>
    changeNode(state, nodeId, (node) => {
      clearResult(node);
      Object.assign(node, {
        next: undefined,
        candidate: undefined,
        feedback: undefined,
        rejected: undefined,
        approved: undefined,
      });
      node.billedTo = nodeOf(state, because).billedTo;
      node.generation += 1;
      // One that has been blamed keeps its count, or a chain of accusers could renew each other's tries without end.
      if (node.climb?.blames === 0) renewTries(node.climb);
    }),

  NodeInterrupted: (state, { nodeId }) =>
    changeNode(state, nodeId, (node) => {
      if (node.flight) node.flight = { ...node.flight, stale: true };
    }),

  WorkDiscarded: (state, { nodeId, output, failure }, at) =>
    changeNode(state, nodeId, (node) => {
      const after = node.flight?.after ?? 0;
      land(state, node, at, { output, failure });
      for (const attempt of node.attempts) {
        if (attempt.number <= after) continue;
        attempt.finishedAt ??= at;
        attempt.reserved = undefined;
        if (attempt.purpose === 'ACTION' && failure && !node.interrupted) attempt.failure ??= failure;
        if (!attempt.failure) attempt.abandoned = true;
      }
    }),
};
