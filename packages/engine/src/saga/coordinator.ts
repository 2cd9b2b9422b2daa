import type { InputOf } from '../core/inputs.ts';
import type { Turn } from '../core/turn.ts';
import { backoffMs } from '../model/backoff.ts';
import { canResend } from '../model/failure.ts';
import { orderFinalUndos } from './compensation.ts';

const UNDO_TRIES = 3;

/** Starts the next undo. They run one at a time, latest effect first, and only once interrupted work has ended. */
export function startUndo(turn: Turn): void {
  const { head, index, workflow } = turn.state;
  if (head.ending && !head.undosOrdered) orderFinalUndos(turn);
  const effect = index.doomed.at(-1);
  if (!effect?.job || index.undoing || index.counts.unwantedFlights > 0 || turn.draining) return;
  if (effect.method.snapshot && index.busyTrees.has(effect.method.snapshot)) return;
  const failures = effect.undoFailures ?? 0;
  index.undoing = effect;
  turn.order({
    type: 'undo',
    job: { ...effect.job, attempt: failures + 1 },
    output: effect.output,
    delayMs: failures % UNDO_TRIES === 0 ? 0 : backoffMs(workflow.policy, failures % UNDO_TRIES, turn.random),
  });
}

/** Whether the undo has failed for good. The others go on all the same. */
export function undoEnded(turn: Turn, { nodeId, key, failure }: InputOf<'undone'>): boolean {
  const { index } = turn.state;
  const failures = (index.undoing?.undoFailures ?? 0) + 1;
  index.undoing = undefined;
  // Another step's fault ended it, so it starts again and the try does not count.
  if (failure?.cutOff) return false;
  if (!failure) {
    turn.emit('UndoFinished', { nodeId, key });
    return false;
  }
  const stuck = failures % UNDO_TRIES === 0 || !canResend(failure);
  turn.emit('UndoFailed', { nodeId, key, failure, stuck });
  return stuck;
}
