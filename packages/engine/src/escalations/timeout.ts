import { letterFor } from '../dead-letters/write.ts';
import { sharedObstacle } from '../ladder/guards.ts';
import { repairOf } from '../ladder/remedies.ts';
import { applyRepair } from '../mutations/apply.ts';
import { GraphEdit } from '../mutations/graph-edit.ts';
import { builtOn } from '../run/requeue.ts';
import type { NodeState } from '../run/state.ts';
import type { Turn } from '../run/turn.ts';
import { abort } from '../saga/abort.ts';
import { duration } from '../words.ts';
import { causeOfEscalation } from './choose.ts';
import { closeEscalation } from './close.ts';

/** Acts on the deadline of the node's escalation if it has passed, and otherwise asks to be woken for it. */
export function watchDeadline(turn: Turn, node: NodeState): void {
  const { state, now } = turn;
  const escalation = state.escalations.get(node.escalationId ?? '');
  if (escalation?.deadlineAt === undefined) return;
  const { id, optional, default: fallback } = node.spec;
  const { timeoutMs, onTimeout } = state.workflow.escalation;
  if (now >= escalation.deadlineAt && onTimeout === 'notify') {
    turn.emit('EscalationReminded', { id: escalation.id, deadlineAt: now + timeoutMs });
  }
  if (now < escalation.deadlineAt) {
    turn.order({ type: 'wake', nodeId: id, at: escalation.deadlineAt });
    return;
  }
  const note = `Nobody decided within ${duration(timeoutMs)}.`;
  closeEscalation(turn, node, { note }, 'EXPIRED');
  if (onTimeout === 'default' && (optional || fallback !== undefined) && !sharedObstacle(builtOn(state, node))) {
    const repair = repairOf(new GraphEdit(state).drop(id), {
      level: 5,
      strategy: 'DECISION',
      decisionId: escalation.id,
      expectedCost: 0,
    });
    applyRepair(turn, node, repair, causeOfEscalation(node, escalation));
  } else {
    abort(turn, letterFor(state, escalation, `${note} ${escalation.summary}`));
  }
}
