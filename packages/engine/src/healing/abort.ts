import type { InputOf } from '../core/inputs.ts';
import { interrupt } from '../core/invalidate.ts';
import { isFinished } from '../core/state.ts';
import type { Turn } from '../core/turn.ts';
import { ReweaveError } from '../model/errors.ts';
import { deadLetter, type LetterDraft } from './dead-letters.ts';
import { closeEscalation } from './escalations/close.ts';

/** Ends all work. The undos are ordered once nothing is in flight, when it is known what happened. */
export function endRun(turn: Turn, ending: 'FAILED' | 'CANCELLED', reason: string, by?: string): void {
  closeEscalation(turn, { escalationId: turn.state.head.heldBy }, { by, note: reason });
  for (const node of turn.state.nodes.values()) {
    closeEscalation(turn, node, { by, note: reason });
    interrupt(turn, node);
  }
  turn.emit('RunAborted', { ending, reason, by });
}

/** Fails the run. Its dead letter is in the same commit. */
export function abort(turn: Turn, letter: LetterDraft, by?: string): void {
  endRun(turn, 'FAILED', letter.message, by);
  deadLetter(turn, letter);
}

export function cancel(turn: Turn, { by, reason }: InputOf<'cancel'>): void {
  const { id, status, ending } = turn.state.head;
  if (ending === 'CANCELLED') return;
  if (ending || isFinished(status)) {
    throw new ReweaveError('CONFLICT', `Run ${id} cannot be cancelled: it is already ${status.toLowerCase()}.`);
  }
  endRun(turn, 'CANCELLED', `Cancelled by ${by}${reason ? `: ${reason}` : '.'}`, by);
}

export function compensate(turn: Turn, { by, reason }: InputOf<'compensate'>): void {
  const { status, ending = 'CANCELLED', failureReason } = turn.state.head;
  if (status !== 'COMPENSATING')
    endRun(turn, ending, failureReason ?? `Compensated by ${by}${reason ? `: ${reason}` : '.'}`, by);
}
