import { diagnoseFailure } from '../diagnosis/diagnose.ts';
import type { Failure } from '../diagnosis/failure.ts';
import { escalateFailure } from '../escalations/failure-package.ts';
import { climbLadder } from '../ladder/ladder.ts';
import { causeOf, proveRepairs } from '../mutations/judge.ts';
import { inTheWay, orderUndos } from '../saga/compensation.ts';
import { gatekeepers } from './breaker-path.ts';
import type { CommandOf } from './commands.ts';
import { complete, startCheck } from './gate.ts';
import { jobOf } from './job.ts';
import type { NodeState, RunState } from './state.ts';
import type { Turn } from './turn.ts';

export function performCommand(state: RunState, node: NodeState): CommandOf<'perform'> {
  return {
    type: 'perform',
    job: jobOf(state, node),
    approved: node.approved,
    skipModels: [...(node.climb?.skipModels ?? [])],
    failover: state.workflow.repair !== 'off',
    breakers: node.flight?.type === 'preview' ? [] : gatekeepers(state, node),
  };
}

/** Every run of an action starts here, so this is where nothing is let happen twice, whatever path led to it. */
function startAction(turn: Turn, node: NodeState): void {
  const { state } = turn;
  const { id: nodeId, dropped, approve } = node.spec;
  const effects = inTheWay(node);
  orderUndos(turn, effects);
  if (effects.some(({ doomed }) => doomed)) return;
  if (dropped) {
    turn.emit('NodeSkipped', { nodeId });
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
    if (approve && !node.approved) turn.emit('NodeExamined', { nodeId, by: 'preview' });
    else turn.emit('NodeStarted', { nodeId });
    turn.order(performCommand(state, node));
  }
}

const TURNS = {
  act: startAction,
  check: startCheck,
  climb: climbLadder,
  reuse: (turn, node) => complete(turn, node, {}),
} satisfies Record<string, (turn: Turn, node: NodeState) => void>;

/** Gives a ready node its turn. */
export function start(turn: Turn, node: NodeState): void {
  TURNS[node.next ?? 'act'](turn, node);
}
