import {
  admits,
  type BreakerRef,
  type BreakerState,
  breakerRef,
  breakerRefusalOf,
  type Failure,
  isAdvisory,
  NEW_CIRCUIT,
  type Ticket,
} from '@reweave/engine';
import type { Admission, Permit } from './breakers.ts';
import { CircuitBreaker, type CircuitBreakerOptions } from './circuit-breaker.ts';

export interface Pass {
  ref: BreakerRef;
  ticket: Ticket;
}

const FIRST_TICKET: Ticket = { epoch: NEW_CIRCUIT.epoch };

/** Independent breakers with one policy. One is made only when it is asked for by `get`, or has failed. */
export class CircuitBreakerRegistry {
  protected readonly options: CircuitBreakerOptions;
  protected readonly breakers = new Map<string, CircuitBreaker>();

  constructor(options: CircuitBreakerOptions = {}) {
    this.options = options;
  }

  /** A string names the breaker that a fallback chain uses for that `provider`, or that `provider/model`. */
  get(name: string | BreakerRef): CircuitBreaker {
    const ref = typeof name === 'string' ? breakerRef(name.includes('/') ? 'MODEL' : 'PROVIDER', name) : name;
    const breaker = this.breakers.get(ref.id) ?? this.create(ref);
    this.breakers.set(ref.id, breaker);
    return breaker;
  }

  stateOf(id: string): BreakerState {
    return this.breakers.get(id)?.state ?? 'CLOSED';
  }

  /** Whether `admit` would let an attempt past the breaker with that id. It takes no probe slot. */
  isAvailable(id: string): boolean {
    const circuit = this.breakers.get(id)?.circuit ?? NEW_CIRCUIT;
    return (
      isAdvisory(circuit, id.slice(0, id.indexOf(':')).toUpperCase() as BreakerRef['scope']) ||
      admits(circuit, Date.now())
    );
  }

  /** Admits one attempt past all of these breakers or none, taking the probe slot of each that is half-open. */
  async admit(refs: BreakerRef[]): Promise<Admission> {
    const refused = this.#refusal(refs);
    if (refused) return refused;
    const passes = refs.map((ref) => ({ ref, ticket: this.breakers.get(ref.id)?.admit() ?? FIRST_TICKET }));
    const probes = passes.filter(({ ticket }) => ticket.probeId);
    if (probes.length === 0 || (await this.confirm(probes))) return { permit: this.#permit(passes) };
    this.#permit(passes).release();
    return this.admit(refs);
  }

  protected create(_ref: BreakerRef): CircuitBreaker {
    return new CircuitBreaker(this.options);
  }

  /** Whether these probe slots are really this registry's. Only one that shares its state can have lost a race. */
  protected async confirm(_probes: Pass[]): Promise<boolean> {
    return true;
  }

  /** Hears of each attempt that had a result, and whether it failed. */
  protected attempted(_ref: BreakerRef, _failed: boolean): void {}

  /** The most lasting obstacle is the one to report: an outage, then a wait, then a probe. */
  #refusal(refs: BreakerRef[]): Admission | undefined {
    if (!refs.some(({ id }) => this.breakers.has(id))) return undefined;
    const refusals = refs.flatMap((ref) => {
      const breaker = this.breakers.get(ref.id);
      const refusal = breaker && breakerRefusalOf(breaker.circuit, ref, Date.now());
      if (!refusal) return [];
      if (!breaker.circuit.probeId)
        return [{ lastsMs: refusal.retryAfterMs ?? Number.MAX_VALUE, admission: { refusal } }];
      return [{ lastsMs: 0, admission: { refusal, probeEnded: (signal: AbortSignal) => breaker.probeEnded(signal) } }];
    });
    return refusals.sort((a, b) => b.lastsMs - a.lastsMs)[0]?.admission;
  }

  #permit(passes: Pass[]): Permit {
    return {
      succeed: () => {
        for (const { ref, ticket } of passes) {
          this.breakers.get(ref.id)?.onSuccess(ticket);
          this.attempted(ref, false);
        }
      },
      fail: (failure: Failure) => {
        for (const { ref, ticket } of passes) {
          const counts = ref.id === failure.breakerId;
          if (counts) this.get(ref).onFailure(ticket, failure);
          else this.breakers.get(ref.id)?.release(ticket);
          this.attempted(ref, true);
        }
      },
      release: () => {
        for (const { ref, ticket } of passes) this.breakers.get(ref.id)?.release(ticket);
      },
    };
  }
}
