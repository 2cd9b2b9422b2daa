import { FairQueue } from '../fair-queue.ts';
import type { Clock } from '../run/clock.ts';
import { Concurrency } from './concurrency.ts';
import type { Quota } from './headers.ts';
import {
  afterRefusal,
  afterReturn,
  newPace,
  type PaceTicket,
  type Patience,
  withCalls,
  withoutCall,
} from './learned-pace.ts';
import { LoneRefusals } from './lone-refusals.ts';
import type { SharedPace } from './shared-pace.ts';
import { SlowStart } from './slow-start.ts';

/** The longest sleep, as the clock may be set meanwhile. */
const RECHECK_MS = 1000;
/** Among fewer calls than this in a minute, a refusal is no sign that they come too fast. */
const CROWD = 5;
const CROWD_MS = 60_000;
const KEPT_CALLS = 256;
/** When pacing is given up, the line is let go only once the breakers have heard of the refusal, and of its wait. */
const BREAKER_MS = 500;

interface Waiter {
  workflow: string;
  /** It gives up as soon as it is clear that the pace has no turn for it by then. */
  until: number;
  /** It gives up, too, if the slow start has no room for it. */
  mayNotWait: boolean;
  /** It was there when turns were last given out. */
  wasConsidered?: boolean;
  serve(ticket?: PaceTicket): void;
}

/** One process's calls of one route: it gives them their turns, and learns from how they end. */
export class RouteLine {
  readonly #window = new SlowStart();
  readonly #concurrency = new Concurrency();
  readonly #lone = new LoneRefusals();
  /** In the order in which they came, and in that in which they are served. */
  readonly #waiters = new Set<Waiter>();
  readonly #queue = new FairQueue<Waiter>();
  /** The latest calls that started with no pace. */
  readonly #unpaced = new Map<PaceTicket, { isRefused: boolean }>();
  /** Its turn was refused, so it has the next. Where one call passes at a time, it would otherwise always come second. */
  #owed?: string;
  #servedAt = 0;
  #isServing = false;
  #hasNews = false;
  #cancelTimer?: () => void;

  constructor(
    private readonly pace: SharedPace,
    private readonly clock: Clock,
    private readonly patience: Patience,
  ) {}

  isIdleSince(steady: number): boolean {
    return this.#waiters.size === 0 && this.#servedAt < steady;
  }

  /** Resolves with nothing if the signal is aborted, or if the pace has no turn within that time. */
  turn(workflow: string, withinMs: number, signal: AbortSignal): Promise<PaceTicket | undefined> {
    if (signal.aborted) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      const leave = (): void => {
        this.#remove(waiter);
        resolve(undefined);
        void this.#serve();
      };
      const serve = (ticket?: PaceTicket): void => {
        signal.removeEventListener('abort', leave);
        resolve(ticket);
      };
      const waiter = { workflow, until: this.clock.now() + withinMs, mayNotWait: withinMs === 0, serve };
      signal.addEventListener('abort', leave);
      this.#waiters.add(waiter);
      this.#queue.add(workflow, waiter);
      void this.#serve();
    });
  }

  /** Whether the call may go now, which it may not if the route has refused another since it was given its turn. */
  confirm(ticket: PaceTicket, workflow: string): boolean {
    const isCurrent = ticket.after === this.pace.inForce?.refusedAt;
    if (!isCurrent) {
      this.unused(ticket);
      return false;
    }
    this.#window.started(ticket, this.clock.now());
    this.#concurrency.started(ticket);
    this.#lone.started(workflow);
    return true;
  }

  unused(ticket: PaceTicket): void {
    this.#unpaced.delete(ticket);
    this.#window.passed(ticket);
    this.#concurrency.ended(ticket);
    if (this.pace.known) this.pace.change((pace) => pace && withoutCall(pace, ticket));
    void this.#serve();
  }

  /** `quotas` is absent if no good answer came. */
  passed(ticket: PaceTicket, workflow: string, quotas?: Quota[]): void {
    const now = this.clock.now();
    this.#window.passed(ticket);
    this.#concurrency.ended(ticket);
    this.#lone.passed(workflow, ticket.at);
    if (quotas) this.#window.heard(ticket, quotas, now, this.patience.waitMs);
    const { known, inForce } = this.pace;
    if (quotas && known && !inForce && ticket.at >= known.refusedAt)
      this.pace.change((pace) => pace && afterReturn(pace, now));
    void this.#serve();
  }

  /** Gives whether the pace will see to it, so that the call is to be made again at its next turn. */
  refused(ticket: PaceTicket, workflow: string, waitMs = 0): boolean {
    const now = this.clock.now();
    const isNews = ticket.after !== undefined && ticket.after === this.pace.inForce?.refusedAt;
    const lone = this.#lone.refused(workflow, isNews, now);
    if (lone) {
      // The pace was learned from these refusals, so it starts afresh.
      if (lone === 'proven') this.pace.change((pace) => pace && newPace([now], now));
      this.unused(ticket);
      return false;
    }
    if (isNews && ticket.place > 0) this.#owed = workflow;
    const wasInForce = this.pace.inForce !== undefined;
    this.#window.refused(ticket);
    // One that the calls in flight explain says nothing of the pace, so it counts as no news.
    const isExplained = this.#concurrency.refused(ticket, this.pace.known?.estimate.burst);
    const counted = isExplained ? { ...ticket, after: undefined } : ticket;
    if (!this.pace.known) this.#learn(ticket, now);
    if (this.pace.known) this.pace.change((pace) => pace && afterRefusal(pace, counted, waitMs, now, this.patience));
    const isInForce = this.pace.inForce !== undefined;
    if (wasInForce && !isInForce) this.#window.closedUntil = now + BREAKER_MS;
    void this.#serve();
    return isInForce;
  }

  #learn(ticket: PaceTicket, now: number): void {
    const calls = [...this.#unpaced].filter(([{ at }]) => at > now - CROWD_MS);
    const passedAt = calls.filter(([, { isRefused }]) => !isRefused).map(([{ at }]) => at);
    if (calls.length < CROWD || passedAt.length < 2) {
      if (this.#unpaced.has(ticket)) this.#unpaced.set(ticket, { isRefused: true });
      return;
    }
    this.#unpaced.clear();
    this.pace.change((pace) => (pace ? withCalls(pace, passedAt) : newPace(passedAt, now)));
  }

  async #serve(): Promise<void> {
    this.#hasNews = true;
    this.#servedAt = this.clock.steady();
    if (this.#isServing) return;
    this.#isServing = true;
    this.#cancelTimer?.();
    while (this.#hasNews) {
      this.#hasNews = false;
      const { size: waiting } = this.#waiters;
      for (const waiter of this.#waiters) waiter.wasConsidered = true;
      for (const ticket of await this.pace.start(Math.min(this.#room(), waiting), waiting)) this.#give(ticket);
      this.#turnAway();
    }
    this.#isServing = false;
    if (this.#waiters.size === 0) return;
    const now = this.clock.now();
    const roomAt = this.#room() > 0 ? now : this.#window.nextRoomAt(now);
    const waitMs = Math.max(roomAt, this.pace.inForce?.freeAt ?? now) - now;
    this.#cancelTimer = this.clock.after(Math.min(Math.ceil(waitMs), RECHECK_MS), () => void this.#serve());
  }

  #room(): number {
    const now = this.clock.now();
    const isPaced = this.pace.inForce !== undefined;
    const room = this.#concurrency.room(now);
    return Math.min(this.#window.room(now, !isPaced), isPaced ? room : Infinity);
  }

  #remove(waiter: Waiter): void {
    this.#waiters.delete(waiter);
    this.#queue.delete(waiter.workflow, waiter);
  }

  #give(ticket: PaceTicket): void {
    const waiter = this.#queue.shift(this.#owed);
    this.#owed = undefined;
    if (!waiter) return;
    this.#waiters.delete(waiter);
    this.#window.started(ticket, this.clock.now());
    this.#concurrency.reserved(ticket, this.clock.now());
    if (!this.pace.known) this.#unpaced.set(ticket, { isRefused: false });
    const [oldest] = this.#unpaced.keys();
    if (oldest && this.#unpaced.size > KEPT_CALLS) this.#unpaced.delete(oldest);
    waiter.serve(ticket);
  }

  #turnAway(): void {
    const pace = this.pace.inForce;
    let turnAt = Math.max(pace ? Math.max(pace.freeAt, this.clock.now()) : 0, this.#window.closedUntil);
    for (const waiter of this.#waiters) {
      if (waiter.wasConsidered && (waiter.mayNotWait || turnAt > waiter.until)) {
        this.#remove(waiter);
        waiter.serve();
      } else if (pace) turnAt += 1000 / pace.perSecond;
    }
  }
}
