import type { Instance } from '../../core/instance.ts';
import { builtOn } from '../../core/invalidate.ts';
import { flightOf } from '../../core/phase.ts';
import type { Turn } from '../../core/turn.ts';
import { formatDuration } from '../../model/words.ts';
import { complete } from '../../steps/gate.ts';
import { abort } from '../abort.ts';
import { letterFor } from '../dead-letters.ts';
import { sharedObstacle } from '../ladder/guards.ts';
import { climbLadder } from '../ladder/ladder.ts';
import { repairOf } from '../ladder/remedies.ts';
import { applyRepair } from '../mutations/apply.ts';
import { GraphEdit } from '../mutations/graph-edit.ts';
import { judgeRepairs } from '../mutations/judge.ts';
import { causeOfEscalation } from './choose.ts';
import { closeEscalation } from './close.ts';

/** An optional node's `retry.for` is over and its service is still down, so the ladder may drop it, once no probe is in flight. */
function giveUp(turn: Turn, node: Instance): void {
  if (flightOf(node) || node.unwanted) return;
  closeEscalation(turn, node, { note: 'Its service did not come back in time.' }, 'EXPIRED');
  if (!node.climb) return;
  judgeRepairs(turn, node, node.climb);
  climbLadder(turn, node);
}

/** Acts on the deadline of the node's escalation if it has passed, and otherwise asks to be woken for it. */
export function watchDeadline(turn: Turn, node: Instance): void {
  const { state, now } = turn;
  const escalation = state.escalations.get(node.escalationId ?? '');
  if (escalation?.deadlineAt === undefined) return;
  if (escalation.outwait?.takesDefault && now >= escalation.deadlineAt) {
    giveUp(turn, node);
    return;
  }
  const { id, optional, default: fallback } = node.spec;
  const { kind, approval } = escalation;
  const ownMs = kind === 'QUESTION' ? node.spec.timeoutMs : approval && node.spec.approve?.timeoutMs;
  const timeoutMs = ownMs ?? state.workflow.escalation.timeoutMs;
  // A question with a `timeout` and a `default` has said what happens then, as a wait does.
  const answersItself = kind === 'QUESTION' && ownMs !== undefined && fallback !== undefined;
  const onTimeout = answersItself ? 'answer' : state.workflow.escalation.onTimeout;
  if (now >= escalation.deadlineAt && onTimeout === 'notify') {
    turn.emit('EscalationReminded', { id: escalation.id, deadlineAt: now + timeoutMs });
  }
  if (now < escalation.deadlineAt) {
    turn.order({ type: 'wake', nodeId: id, at: escalation.deadlineAt });
    return;
  }
  const note = `Nobody decided within ${formatDuration(timeoutMs)}.`;
  closeEscalation(turn, node, { note }, 'EXPIRED');
  if (onTimeout === 'answer') {
    complete(turn, node, { output: fallback });
  } else if (onTimeout === 'default' && (optional || fallback !== undefined) && !sharedObstacle(builtOn(state, node))) {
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
