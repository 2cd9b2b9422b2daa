import { timeLeftMs } from './budget.ts';
import { GOES_ON_WITH } from './outcomes.ts';
import { interrupt } from './requeue.ts';
import { nodeOf } from './run-index.ts';
import type { Turn } from './turn.ts';

/** Asks to be woken when the time budget ends, if anything is in flight that would then have to be stopped. */
export function watchTime(turn: Turn): void {
  const { head, index } = turn.state;
  const at = turn.now + timeLeftMs(head, turn.now);
  if (at === Infinity || at === index.timeEndsAt || index.counts.flights === index.counts.staleFlights) return;
  index.timeEndsAt = at;
  turn.order({ type: 'wake', at });
}

/** Stops what is in flight once the time budget is spent. The scheduler then asks a person for more. */
export function stopAtTimeLimit(turn: Turn): void {
  const { state } = turn;
  state.index.timeEndsAt = undefined;
  if (timeLeftMs(state.head, turn.now) > 0) return;
  for (const node of [...state.index.flying].map((id) => nodeOf(state, id))) {
    if (!node.flight || node.flight.stale) continue;
    const next = GOES_ON_WITH[node.flight.type];
    interrupt(turn, node);
    turn.emit('NodeDeferred', { nodeId: node.spec.id, next });
  }
}
