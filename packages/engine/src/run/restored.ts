import { diagnoseFailure } from '../diagnosis/diagnose.ts';
import type { Failure } from '../diagnosis/failure.ts';
import { closeEscalation } from '../escalations/close.ts';
import type { Decision, ResolutionAction } from '../escalations/escalation.ts';
import { ladderOf, open } from '../escalations/open.ts';
import { ABORT, type Advice } from '../escalations/recommend.ts';
import { isRepeatable } from '../graph/method.ts';
import { abort } from '../saga/abort.ts';
import type { InputOf } from './inputs.ts';
import { discard, putBack } from './outcomes.ts';
import { isDone } from './run-index.ts';
import type { NodeState } from './state.ts';
import type { Turn } from './turn.ts';

const RESTORED = 'This run was restored from a backup, and may have gone on after that was made.';

const UNKNOWN: Failure = { kind: 'OUTCOME_UNKNOWN', message: 'It was in flight when the backup was made.' };

const GO_ON: Advice = {
  action: 'APPROVE',
  title: 'Go on from the backup',
  detail: 'Steps that ran after the backup run again, under their old idempotency keys. Look first at what they did.',
  expectedCost: 1,
};

const LEAVE: Advice = {
  action: 'SKIP',
  title: 'End the run, and undo nothing',
  detail: 'Choose this if it had finished after the backup. It ends as cancelled, and its side effects stay.',
  expectedCost: 0,
};

/** An unsafe action is asked about by itself, once the run is let go on. */
function land(turn: Turn, node: NodeState): void {
  const { flight, spec } = node;
  if (flight?.stale) discard(turn, node, { failure: UNKNOWN });
  else if (flight?.type !== 'perform' || isRepeatable(spec.method)) putBack(turn, node, UNKNOWN);
  else {
    const failure = { ...UNKNOWN, needsPerson: true };
    const diagnosis = diagnoseFailure(turn.state, node, failure, {});
    turn.emit('NodeFailed', { nodeId: spec.id, failure, diagnosis, circumstances: {} });
    turn.emit('NodeDeferred', { nodeId: spec.id, next: 'climb' });
  }
}

/** Nothing is known of what happened after the backup, so no deadline, probe or recovery may act on the run. */
export function hold(turn: Turn, { incidentId }: InputOf<'restored'>): void {
  const { head, nodes, escalations } = turn.state;
  for (const { id, status, summary } of escalations.values()) {
    if (status !== 'OPEN') continue;
    turn.emit('EscalationHeld', {
      id,
      incidentId,
      summary: summary.startsWith(RESTORED) ? summary : `${RESTORED} ${summary}`,
    });
  }
  const all = [...nodes.values()];
  const furthest = all.find(({ flight }) => flight) ?? all.find((node) => !isDone(node)) ?? all[0];
  if (head.status === 'PAUSED' || !furthest) return;
  const advice = head.ending ? [GO_ON, LEAVE] : [GO_ON, LEAVE, ABORT];
  const ladder = ladderOf(furthest, 'Nothing is tried after a restore.');
  open(turn, furthest, {
    kind: 'FAILURE',
    ladder,
    ofRun: true,
    summary: RESTORED,
    incidentId,
    deadlineAt: undefined,
    advice,
  });
  for (const node of all) if (node.flight) land(turn, node);
}

export function release(turn: Turn, action: ResolutionAction, { by, note }: Decision): void {
  const { head, nodes } = turn.state;
  closeEscalation(turn, { escalationId: head.heldBy }, { by, action, note });
  if (action === 'ABORT') {
    abort(turn, { category: 'EXECUTION', mode: 'UNKNOWN', message: `Aborted by ${by}. ${RESTORED}` }, by);
  } else if (action === 'SKIP') {
    const reason = `Ended by ${by}, with nothing undone. ${RESTORED}`;
    for (const node of nodes.values()) closeEscalation(turn, node, { by, note: reason });
    turn.emit('RunAborted', { ending: 'CANCELLED', reason, by });
    turn.emit('RunFinished', { status: 'CANCELLED' });
  } else if (head.ending) {
    turn.emit('RunStatusChanged', { status: 'COMPENSATING' });
  }
}
