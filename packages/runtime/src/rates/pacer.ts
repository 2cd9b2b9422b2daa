import type { Rate } from '@reweave/engine';
import { Slots } from '../providers/chain/slots.ts';
import { type Clock, sleep } from '../run/clock.ts';
import type { Sql } from '../store/database.ts';
import { shiftTurn, takeTurn } from '../store/paces.ts';

/** The longest sleep, as another process may give time back, and the pause after the store has failed. */
const RECHECK_MS = 1000;

/** An amount of requests or tokens, under the rate that they count against. */
export interface Use {
  name: string;
  rate: Rate;
  amount: number;
}

/** An edited rate starts afresh, and is not held up by the old one. */
const idOf = ({ name, rate }: Use): string => `${name}@${rate.count}/${rate.perMs}`;
const costMsOf = ({ rate }: Use, amount: number): number => (amount * rate.perMs) / rate.count;

/**
 * Spaces calls evenly, across processes. Those of one process wait in order, with workflows taking turns, and only the first asks the store, so
 * nothing is reserved for a call that may never be made.
 */
export class Pacer {
  readonly #lines = new Map<string, Slots>();

  constructor(
    private readonly sql: Sql,
    private readonly clock: Clock,
  ) {}

  /** Resolves once the call may start, or the signal is aborted. It outlasts a store that is unavailable. */
  async wait(use: Use, signal: AbortSignal, workflow?: string): Promise<void> {
    const id = idOf(use);
    const line = this.#lines.get(id) ?? new Slots(1);
    this.#lines.set(id, line);
    if (!(await line.take(signal, workflow))) return;
    while (!signal.aborted) {
      const waitMs = await takeTurn(this.sql, id, costMsOf(use, use.amount), this.clock.now()).catch(() => RECHECK_MS);
      if (waitMs === 0) break;
      await sleep(this.clock, Math.min(waitMs, RECHECK_MS), signal);
    }
    line.give();
  }

  /** Puts what a call really used in place of the estimate. If the store fails, the estimate stands. */
  async correct(use: Use, amount: number): Promise<void> {
    await shiftTurn(this.sql, idOf(use), costMsOf(use, amount - use.amount)).catch(() => undefined);
  }
}
