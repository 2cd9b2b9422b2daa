import { timeLeftMs } from './budget.ts';
import { nodeOf } from './graph.ts';
import { interrupt } from './invalidate.ts';
import type { Turn } from './turn.ts';

/** Asks to be woken when the time budget ends, if anything is in flight that would then have to be stopped. */
export function watchTime(turn: Turn): void {
  const { head, index } = turn.state;
  const at = turn.now + timeLeftMs(head, turn.now);
  if (
    at === Infinity ||
    at === index.timeEndsAt ||
    head.pausedAt !== undefined ||
    index.counts.flights === index.counts.unwantedFlights
  )
    return;
  index.timeEndsAt = at;
  turn.order({ type: 'wake', at });
}

/** Stops what is in flight once the time budget is spent. The scheduler then asks a person for more. */
export function stopAtTimeLimit(turn: Turn): void {
  const { state } = turn;
  state.index.timeEndsAt = undefined;
  if (timeLeftMs(state.head, turn.now) > 0) return;
  for (const id of [...state.index.flying]) interrupt(turn, nodeOf(state, id));
}
