import { descendantsOf, isDone } from '../core/graph.ts';
import type { Instance } from '../core/instance.ts';
import { withdraw } from '../core/invalidate.ts';
import { canHaveTurn } from '../core/lanes.ts';
import { isDormant, type Wait, waitOf } from '../core/phase.ts';
import type { Turn } from '../core/turn.ts';
import { formatDuration, named, quoteMessage } from '../model/words.ts';
import { complete } from './gate.ts';

function timeOut(turn: Turn, node: Instance, wait: Wait): void {
  const { default: fallback, optional, timeoutMs = 0 } = node.spec;
  if (wait.type === 'event' && fallback !== undefined) {
    complete(turn, node, { output: fallback });
    return;
  }
  const unfinished = descendantsOf(turn.state, node).filter((inner) => !isDone(inner) && !isDormant(inner));
  withdraw(turn, unfinished, `${named(node.spec.id)} ran out of time.`);
  for (const { spec } of unfinished)
    turn.emit('NodeInvalidated', { nodeId: spec.id, because: node.spec.id, dormant: true });
  const what = wait.type === 'event' ? `No event ${quoteMessage(wait.name)} came` : 'Its steps did not finish';
  const message = `${what} within its timeout of ${formatDuration(timeoutMs)}.`;
  turn.rules.failed(turn, node, { failure: { kind: 'TIMEOUT', message, retryable: false, needsPerson: !optional } });
}

/**
 * Ends the instance's wait if its time has come, and otherwise asks to be woken then. A task's is the runtime's to end.
 * One for an event ends only when it is woken, as the runtime first looks for an event that came in time.
 */
export function watchWait(turn: Turn, node: Instance, isWoken = false): void {
  const wait = waitOf(node);
  if (wait?.until === undefined || wait.type === 'task' || node.removed || turn.state.head.heldBy) return;
  const isDue = wait.until <= turn.now && (isWoken || wait.type !== 'event');
  if (!isDue) turn.order({ type: 'wake', nodeId: node.spec.id, at: wait.until });
  else if (wait.type === 'timer') turn.emit('NodeDeferred', { nodeId: node.spec.id });
  else if (!canHaveTurn(turn.state, node)) timeOut(turn, node, wait);
  // Its steps finished in time, and it only waits for its turn. A time that has passed would keep the run due.
  else turn.emit('ChildrenOpened', { nodeId: node.spec.id, children: [] });
}
