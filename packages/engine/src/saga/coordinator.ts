import { deadLetter } from '../dead-letters/write.ts';
import { canResend } from '../diagnosis/failure.ts';
import { backoffMs } from '../ladder/backoff.ts';
import { MAX_TRIES } from '../ladder/climb.ts';
import type { InputOf } from '../run/inputs.ts';
import type { Turn } from '../run/turn.ts';
import { named, quote } from '../words.ts';

/** Starts the next undo. They run one at a time, latest effect first, and only once interrupted work has ended. */
export function startUndo(turn: Turn): void {
  const { index, workflow } = turn.state;
  const effect = index.doomed.at(-1);
  if (!effect?.job || index.undoing || index.counts.staleFlights > 0 || turn.draining) return;
  if (effect.method.snapshot && index.busyTrees.has(effect.method.snapshot)) return;
  const failures = effect.undoFailures ?? 0;
  index.undoing = effect;
  turn.order({
    type: 'undo',
    job: { ...effect.job, attempt: failures + 1 },
    output: effect.output,
    delayMs: failures % MAX_TRIES === 0 ? 0 : backoffMs(workflow.policy, failures % MAX_TRIES, turn.random),
  });
}

/** An undo that cannot be made to work is dead-lettered, and the others go on. */
export function undoEnded(turn: Turn, { nodeId, key, failure }: InputOf<'undone'>): void {
  const { index } = turn.state;
  const failures = (index.undoing?.undoFailures ?? 0) + 1;
  index.undoing = undefined;
  // Another step's fault ended it, so it starts again and the try does not count.
  if (failure?.cutOff) return;
  if (!failure) {
    turn.emit('UndoFinished', { nodeId, key });
    return;
  }
  const stuck = failures % MAX_TRIES === 0 || !canResend(failure);
  turn.emit('UndoFailed', { nodeId, key, failure, stuck });
  if (!stuck) return;
  deadLetter(turn, {
    category: 'COMPENSATION',
    mode: 'COMPENSATION_EXHAUSTED',
    message: `The undo of ${named(nodeId)} failed, so its side effect may stand: ${quote(failure.message)}`,
    nodeId,
    failure,
    retryable: !failure.unbuildable,
  });
}
