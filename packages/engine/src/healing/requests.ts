import { isDone, nodeOf } from '../core/graph.ts';
import type { InputOf } from '../core/inputs.ts';
import { requeue } from '../core/invalidate.ts';
import { nodeStatusOf, retryAtOf, waitOf } from '../core/phase.ts';
import type { Turn } from '../core/turn.ts';
import { ReweaveError } from '../model/errors.ts';
import { named } from '../model/words.ts';
import { escalateFlag } from './escalations/open.ts';
import { blame } from './ladder/blame.ts';

export function retryNow(turn: Turn, { nodeId, by }: InputOf<'retryNow'>): void {
  if (retryAtOf(nodeOf(turn.state, nodeId)) === undefined) {
    throw new ReweaveError('CONFLICT', `${named(nodeId)} is not waiting to be tried again.`);
  }
  turn.emit('NodeDeferred', { nodeId, by });
}

export function flagOutput(turn: Turn, { nodeId, by, reason, incidentId }: InputOf<'flag'>): void {
  const { state } = turn;
  const node = nodeOf(state, nodeId);
  if (reason.trim() === '') throw new ReweaveError('BAD_USER_INPUT', 'Say what is wrong with the output.');
  if (node.spec.role)
    throw new ReweaveError('BAD_USER_INPUT', `${named(nodeId)} is a helper. Flag ${named(node.spec.role.of)} instead.`);
  if (node.origin === 'turn')
    throw new ReweaveError('BAD_USER_INPUT', `${named(nodeId)} is one turn. Flag ${named(node.parent ?? '')} instead.`);
  if (node.escalationId) throw new ReweaveError('CONFLICT', `${named(nodeId)} already has an open escalation.`);
  if (!isDone(node) || nodeStatusOf(node) !== 'COMPLETED' || state.head.status === 'COMPENSATING') {
    throw new ReweaveError('CONFLICT', `${named(nodeId)} has no output that stands.`);
  }
  blame(turn, node, { kind: 'CHECK_FAILED', message: `${by}: ${reason}` }, {});
  if (node.climb) escalateFlag(turn, node, node.climb, incidentId);
}

/** A node that has been decided on or let out in the meantime is left alone. */
export function probe(turn: Turn, { escalationId }: InputOf<'probe'>): void {
  const escalation = turn.state.escalations.get(escalationId);
  if (escalation?.status !== 'OPEN' || !escalation.parkedOn) return;
  const node = nodeOf(turn.state, escalation.nodeId);
  if (waitOf(node)?.type === 'breaker') requeue(turn, node);
}
