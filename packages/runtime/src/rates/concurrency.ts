import type { PaceTicket } from './learned-pace.ts';

/** A turn that has not been used by then no longer holds a place. */
const LAPSE_MS = 2000;
/** One more call is tried after this many rounds of calls, and after as many times more whenever that is refused. */
const CALM_ROUNDS = 4;

/** Tells when a route limits the calls in flight, and not their rate, and keeps one process's calls to that. */
export class Concurrency {
  /** With how many others were in flight when each started. */
  readonly #out = new Map<PaceTicket, { others: number; lapsesAt: number }>();
  /** The others in flight at the route's first refusal. */
  #suspected?: number;
  #limit?: { calls: number; calm: number; passed: number };

  room(now: number): number {
    for (const [ticket, { lapsesAt }] of this.#out) if (lapsesAt <= now) this.#out.delete(ticket);
    if (!this.#limit) return Infinity;
    const { calls, calm, passed } = this.#limit;
    const more = passed < calm ? 0 : 1 + Math.floor((passed - calm) / calls) ** 2;
    return Math.max(0, calls + more - this.#out.size);
  }

  reserved(ticket: PaceTicket, now: number): void {
    this.#out.set(ticket, { others: 0, lapsesAt: now + LAPSE_MS });
  }

  started(ticket: PaceTicket): void {
    this.#out.delete(ticket);
    const others = [...this.#out.values()].filter(({ lapsesAt }) => lapsesAt === Infinity).length;
    this.#out.set(ticket, { others, lapsesAt: Infinity });
  }

  ended(ticket: PaceTicket): void {
    if (this.#out.delete(ticket) && this.#limit) this.#limit.passed += 1;
  }

  /**
   * Gives whether the calls in flight explain the refusal. They do if they were just as many as at first, though some
   * have passed and others have ended since. `burst` is how many passed at first, if there is a pace.
   */
  refused(ticket: PaceTicket, burst?: number): boolean {
    const others = this.#out.get(ticket)?.others ?? 0;
    this.#out.delete(ticket);
    if (burst === undefined) [this.#suspected, this.#limit] = [others, undefined];
    if (ticket.place === 0) return false;
    const known = this.#limit;
    const isExplained = known ? others === known.calls : others > 0 && [burst, this.#suspected].includes(others);
    this.#limit = isExplained ? { calls: others, calm: CALM_ROUNDS * (known?.calm ?? others), passed: 0 } : undefined;
    return isExplained;
  }
}
