import { isDone, nodeOf } from '../../core/graph.ts';
import type { InputOf } from '../../core/inputs.ts';
import type { Instance } from '../../core/instance.ts';
import { flightOf } from '../../core/phase.ts';
import type { Turn } from '../../core/turn.ts';
import type { Failure } from '../../model/failure.ts';
import { isRepeatable } from '../../model/method.ts';
import type { Decision, ResolutionAction } from '../../model/records/escalation.ts';
import { discard, putBack } from '../../steps/action.ts';
import { abort } from '../abort.ts';
import { findingOf } from '../diagnosis/setback.ts';
import { closeEscalation } from '../escalations/close.ts';
import { ladderOf, openEscalation } from '../escalations/open.ts';
import { ABORT, type Advice } from '../escalations/recommend.ts';
import { watchAll } from './resume.ts';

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

/** Ends a flight that the backup caught. An action that is unsafe to repeat gets its own escalation once the run is released. */
function settleFlight(turn: Turn, node: Instance): void {
  const { id: nodeId, method } = node.spec;
  if (node.unwanted) discard(turn, node, { failure: UNKNOWN });
  else if (flightOf(node)?.type !== 'perform' || isRepeatable(method)) putBack(turn, node, UNKNOWN);
  else {
    turn.emit('NodeFailed', {
      nodeId,
      resume: 'action',
      ...findingOf(turn.state, node, { ...UNKNOWN, needsPerson: true }, {}),
    });
    turn.emit('NodeDeferred', { nodeId, resume: 'ladder' });
  }
}

/** Nothing is known of what happened after the backup, so no deadline, probe or recovery may act on the run. */
export function holdRun(turn: Turn, { incidentId }: InputOf<'restored'>): void {
  const { head, nodes, escalations, index } = turn.state;
  const flying = [...index.flying].map((id) => nodeOf(turn.state, id));
  for (const { id, status, summary } of escalations.values()) {
    if (status !== 'OPEN') continue;
    turn.emit('EscalationHeld', {
      id,
      incidentId,
      summary: summary.startsWith(RESTORED) ? summary : `${RESTORED} ${summary}`,
    });
  }
  const all = [...nodes.values()];
  const furthest = flying[0] ?? all.find((node) => !isDone(node)) ?? all[0];
  const needsDecisionAnyway = head.status === 'PAUSED' && (head.heldBy !== undefined || index.counts.sleeping === 0);
  if (needsDecisionAnyway || !furthest) return;
  const advice = head.ending ? [GO_ON, LEAVE] : [GO_ON, LEAVE, ABORT];
  const ladder = ladderOf(furthest, 'Nothing is tried after a restore.');
  openEscalation(turn, furthest, {
    kind: 'FAILURE',
    ladder,
    ofRun: true,
    summary: RESTORED,
    incidentId,
    deadlineAt: undefined,
    advice,
  });
  for (const node of flying) settleFlight(turn, node);
}

export function releaseRun(turn: Turn, action: ResolutionAction, { by, note }: Decision): void {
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
  } else {
    watchAll(turn);
  }
}
