import type { Instance } from '../../core/instance.ts';
import type { Turn } from '../../core/turn.ts';
import type { EscalationStatus, Resolution } from '../../model/records/escalation.ts';

/** Closes the node's escalation, if it has one. With no `by`, it has closed itself. */
export function closeEscalation(
  turn: Turn,
  { escalationId: id }: Pick<Instance, 'escalationId'>,
  { by = 'reweave', ...rest }: Partial<Omit<Resolution, 'at'>>,
  status: EscalationStatus = 'RESOLVED',
): void {
  if (id) turn.emit('EscalationClosed', { id, status, resolution: { at: turn.now, by, ...rest } });
}
