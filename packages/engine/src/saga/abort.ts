import { deadLetter, type LetterDraft } from '../dead-letters/write.ts';
import { ReweaveError } from '../errors.ts';
import { closeEscalation } from '../escalations/close.ts';
import type { InputOf } from '../run/inputs.ts';
import { interrupt } from '../run/requeue.ts';
import { isFinished } from '../run/state.ts';
import type { Turn } from '../run/turn.ts';

/** Ends all work. The undos are ordered once nothing is in flight, when it is known what happened. */
function end(turn: Turn, ending: 'FAILED' | 'CANCELLED', reason: string, by?: string): void {
  closeEscalation(turn, { escalationId: turn.state.head.heldBy }, { by, note: reason });
  for (const node of turn.state.nodes.values()) {
    closeEscalation(turn, node, { by, note: reason });
    interrupt(turn, node);
  }
  turn.emit('RunAborted', { ending, reason, by });
}

/** Fails the run. Its dead letter is in the same commit. */
export function abort(turn: Turn, letter: LetterDraft, by?: string): void {
  end(turn, 'FAILED', letter.message, by);
  deadLetter(turn, letter);
}

export function cancel(turn: Turn, { by, reason }: InputOf<'cancel'>): void {
  const { id, status, ending } = turn.state.head;
  if (ending === 'CANCELLED') return;
  if (ending || isFinished(status)) {
    throw new ReweaveError('CONFLICT', `Run ${id} cannot be cancelled: it is already ${status.toLowerCase()}.`);
  }
  end(turn, 'CANCELLED', `Cancelled by ${by}${reason ? `: ${reason}` : '.'}`, by);
}

export function compensate(turn: Turn, { by, reason }: InputOf<'compensate'>): void {
  const { status, ending = 'CANCELLED', failureReason } = turn.state.head;
  if (status !== 'COMPENSATING')
    end(turn, ending, failureReason ?? `Compensated by ${by}${reason ? `: ${reason}` : '.'}`, by);
}
