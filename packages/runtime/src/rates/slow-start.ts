import type { Quota } from './headers.ts';
import type { PaceTicket } from './learned-pace.ts';

/** As many as one run has in flight by default, so that a run alone is not held back. */
const FIRST_WINDOW = 32;
/** What each call that passes adds to a window that is full. */
const WIDENING = 0.25;
/** A refusal comes quickly, so a call that has had none for this long is taken to have passed, however slow its answer. */
const DOUBT_MS = 250;
/** A reset is often rounded up to a second, so one that is no further off may be about to come. */
const ROUNDING_MS = 1000;

/** Bounds the calls that one process has out to a route and that may yet be refused, so that a burst cannot earn hundreds of refusals. */
export class SlowStart {
  /** No call starts before then, as when the route has said that it has none left. */
  closedUntil = 0;
  #window = FIRST_WINDOW;
  #isFull = false;
  #stated = { remaining: Infinity, heardAt: 0, until: 0 };
  /** With the time at which each doubt ends, soonest first. */
  readonly #doubted = new Map<PaceTicket, number>();

  /** How many more may start. With `heedsQuota`, no more than the route said it has left, or one to ask it again. */
  room(now: number, heedsQuota: boolean): number {
    for (const [ticket, until] of this.#doubted) if (until <= now || until > now + DOUBT_MS) this.passed(ticket);
    const stated = heedsQuota && now < this.#stated.until ? Math.max(1, this.#stated.remaining) : Infinity;
    return now < this.closedUntil ? 0 : Math.max(0, Math.floor(Math.min(this.#window, stated)) - this.#doubted.size);
  }

  /** When there may be more room, if no answer comes first. */
  nextRoomAt(now: number): number {
    const [until = now + DOUBT_MS] = this.#doubted.values();
    return Math.max(until, this.closedUntil);
  }

  started(ticket: PaceTicket, now: number): void {
    this.#doubted.delete(ticket);
    this.#doubted.set(ticket, now + DOUBT_MS);
    this.#isFull ||= this.#doubted.size >= Math.floor(this.#window);
  }

  passed(ticket: PaceTicket): void {
    if (this.#doubted.delete(ticket) && this.#isFull) this.#window += WIDENING;
    if (this.#doubted.size === 0) this.#isFull = false;
  }

  refused(ticket: PaceTicket): void {
    this.#doubted.delete(ticket);
    this.#window = FIRST_WINDOW;
  }

  /** A limit that is spent for longer than `longestMs` is left to refuse a call, which is then a failure. */
  heard({ at }: PaceTicket, quotas: Quota[], now: number, longestMs: number): void {
    const calls = quotas.filter(({ countsCalls, remaining }) => countsCalls && remaining !== undefined);
    const [least] = calls.sort((a, b) => Number(a.remaining) - Number(b.remaining));
    if (!least) return;
    const { remaining = 0, resetMs = ROUNDING_MS, refills } = least;
    if (resetMs > longestMs) return;
    // Answers to calls that were out together come in any order.
    if (at <= this.#stated.heardAt && remaining > this.#stated.remaining) return;
    this.#stated = { remaining, heardAt: now, until: now + Math.max(resetMs, ROUNDING_MS) };
    if (remaining < 1 && !refills && resetMs > ROUNDING_MS) this.closedUntil = now + resetMs;
  }
}
