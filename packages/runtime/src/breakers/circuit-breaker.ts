import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import {
  admits,
  afterFailure,
  afterOverride,
  afterRelease,
  afterReprieve,
  afterSuccess,
  afterTime,
  type BreakerState,
  type Circuit,
  type CircuitPolicy,
  type Failure,
  NEW_CIRCUIT,
  type Ticket,
  withProbe,
} from '@reweave/engine';
import { timerMs } from '../timers.ts';

export interface CircuitBreakerOptions {
  /** The failures in a row that open it. 5 by default. */
  threshold?: number;
  /** How long it stays open before a probe. 30 s by default. */
  cooldownMs?: number;
  /** A probe with no result after this long counts as failed. By default the cooldown. */
  probeTimeoutMs?: number;
}

export type CircuitChange = (circuit: Circuit) => Circuit;

const UNEXPLAINED: Failure = { kind: 'ACTION_FAILED', message: 'The attempt failed.' };

/** Machines that share a breaker may differ by this much. */
const SKEW_MS = 1000;
const TIMES = ['changedAt', 'lastErrorAt', 'probeAt', 'probeExpiresAt', 'waitUntil'] as const;

/** If its latest news lies ahead, the clock has been set back, and its waits are counted from now. */
function afterClockJump(circuit: Circuit, now: number): Circuit {
  const aheadMs = Math.max(circuit.changedAt, circuit.lastErrorAt ?? 0) - now;
  if (aheadMs <= SKEW_MS) return circuit;
  const moved = TIMES.flatMap((name) => (circuit[name] ? [[name, circuit[name] - aheadMs]] : []));
  return { ...circuit, ...Object.fromEntries(moved) };
}

/**
 * Opens after `threshold` failures in a row, and after the cooldown admits one probe, whose result closes or reopens it.
 * Where attempts overlap, use `admit` and hand its ticket back with the result, so that a late one changes nothing.
 */
export class CircuitBreaker {
  protected readonly policy: CircuitPolicy;
  protected current: Circuit = NEW_CIRCUIT;
  readonly #changes = new EventEmitter().setMaxListeners(0);

  constructor({ threshold = 5, cooldownMs = 30_000, probeTimeoutMs = cooldownMs }: CircuitBreakerOptions = {}) {
    this.policy = { threshold, cooldownMs, probeTimeoutMs };
  }

  /** All that it knows, as of now. */
  get circuit(): Readonly<Circuit> {
    this.catchUp();
    return this.current;
  }

  get state(): BreakerState {
    return this.circuit.state;
  }

  /** Whether an attempt may be made. When half-open, the one caller that gets `true` is the probe. */
  isAvailable(): boolean {
    return this.admit() !== undefined;
  }

  /** As `isAvailable`, with a ticket in place of `true`. */
  admit(): Ticket | undefined {
    if (!admits(this.circuit, Date.now())) return undefined;
    if (this.current.state === 'HALF_OPEN') this.holdProbe(randomUUID());
    return this.#ticket();
  }

  onSuccess(ticket: Ticket = this.#ticket()): void {
    this.#report((circuit, now) => afterSuccess(circuit, ticket, now));
  }

  onFailure(ticket: Ticket = this.#ticket(), failure: Failure = UNEXPLAINED): void {
    this.#report((circuit, now) => afterFailure(circuit, ticket, failure, now, this.policy));
  }

  /** For an attempt that says nothing of this breaker's domain. If it was the probe, another may be made. */
  release(ticket: Ticket = this.#ticket()): void {
    this.#report((circuit) => afterRelease(circuit, ticket));
  }

  /** Ends the cooldown early, unless it was forced open. */
  halfOpen(reason: string): void {
    this.#report((circuit, now) => afterReprieve(circuit, now, reason));
  }

  /** An operator's override. One that is forced open stays open until it is forced again. */
  force(state: BreakerState, change: { by: string; reason: string }): void {
    this.#report((circuit, now) => afterOverride(circuit, state, now, change));
  }

  /** Resolves once the probe in flight has a result or has run out of time, or the signal is aborted. */
  async probeEnded(signal: AbortSignal): Promise<void> {
    const { probeId } = this.circuit;
    while (probeId && this.circuit.probeId === probeId && !signal.aborted) {
      const expiry = setTimeout(
        () => this.#changes.emit('change'),
        timerMs((this.current.probeExpiresAt ?? 0) - Date.now()),
      );
      await Promise.allSettled([once(this.#changes, 'change', { signal })]);
      clearTimeout(expiry);
    }
  }

  /** Makes the transitions that time has made due. */
  protected catchUp(): void {
    const now = Date.now();
    const advance: CircuitChange = (circuit) => afterTime(afterClockJump(circuit, now), now, this.policy);
    while (advance(this.current) !== this.current) this.apply(advance);
  }

  protected holdProbe(probeId: string): void {
    const now = Date.now();
    this.apply((circuit) => withProbe(circuit, probeId, now, this.policy));
  }

  protected apply(change: CircuitChange): void {
    this.adopt(change(this.current));
  }

  protected adopt(circuit: Circuit): void {
    if (circuit === this.current) return;
    this.current = circuit;
    this.#changes.emit('change');
  }

  #ticket(): Ticket {
    const { epoch, probeId } = this.circuit;
    return { epoch, probeId };
  }

  #report(change: (circuit: Circuit, now: number) => Circuit): void {
    this.catchUp();
    const now = Date.now();
    this.apply((circuit) => change(circuit, now));
  }
}
