import { diagnoseFailure } from '../diagnosis/diagnose.ts';
import type { Failure } from '../diagnosis/failure.ts';
import { escalateFailure } from '../escalations/failure-package.ts';
import { leavesEffect } from '../graph/method.ts';
import { climbLadder } from '../ladder/ladder.ts';
import { causeOf, proveRepairs } from '../mutations/judge.ts';
import { inTheWay, orderUndos } from '../saga/compensation.ts';
import { named } from '../words.ts';
import { gatekeepers } from './breaker-path.ts';
import type { CommandOf } from './commands.ts';
import { startCheck } from './gate.ts';
import { jobOf } from './job.ts';
import { isToCompare } from './prior.ts';
import type { NodeState, RunState } from './state.ts';
import type { Turn } from './turn.ts';

export function performCommand(state: RunState, node: NodeState): CommandOf<'perform'> {
  const isPreview = node.flight?.type === 'preview';
  return {
    type: 'perform',
    job: { ...jobOf(state, node), now: node.shownAt },
    approval: needsApproval(node) ? { digest: node.approved, code: node.approvedCode } : undefined,
    compare: isToCompare(node) ? { reads: node.prior?.reads, output: node.prior?.output } : undefined,
    skipModels: [...(node.climb?.skipModels ?? [])],
    failover: state.workflow.repair !== 'off',
    breakers: isPreview ? [] : gatekeepers(state, node),
  };
}

/** A side effect that stands from an earlier run is repeated only on a person's word. */
function needsApproval({ spec, prior }: NodeState): boolean {
  return spec.approve === true || (prior?.standsIn !== undefined && leavesEffect(spec.method));
}

/** Every run of an action starts here, so this is where nothing is let happen twice, whatever path led to it. */
function startAction(turn: Turn, node: NodeState): void {
  const { state } = turn;
  const { id: nodeId, dropped } = node.spec;
  const effects = inTheWay(node);
  orderUndos(turn, effects);
  if (effects.some(({ doomed }) => doomed)) return;
  if (dropped) {
    turn.emit('NodeSkipped', { nodeId });
    turn.warn('DEGRADED', nodeId, `The optional node ${named(nodeId)} was dropped, and its default was used.`);
    proveRepairs(turn, node);
  } else if (effects.length > 0) {
    const failure: Failure = {
      kind: 'OUTCOME_UNKNOWN',
      message: 'Its work must be redone, but what it did before still stands.',
    };
    escalateFailure(
      turn,
      node,
      node.climb ? causeOf(node.climb) : { failure, diagnosis: diagnoseFailure(state, node, failure, {}) },
    );
  } else {
    if (isToCompare(node) || (needsApproval(node) && !node.approved))
      turn.emit('NodeExamined', { nodeId, by: 'preview' });
    else turn.emit('NodeStarted', { nodeId });
    turn.order(performCommand(state, node));
  }
}

const TURNS = {
  act: startAction,
  check: startCheck,
  climb: climbLadder,
} satisfies Record<string, (turn: Turn, node: NodeState) => void>;

/** Gives a ready node its turn. */
export function start(turn: Turn, node: NodeState): void {
  TURNS[node.next ?? 'act'](turn, node);
}
