import { breakerRef, type Failure, type ModelFailure } from '@reweave/engine';
import type { Admission, Breakers } from '../../breakers/breakers.ts';
import { timerMs } from '../../timers.ts';
import { attributed, classifyProviderError } from '../classifier/classify.ts';
import { splitModelId } from '../model-id.ts';
import { ABANDONED, Held, type Route } from './route.ts';
import type { Slots } from './slots.ts';

export type LegResult<Value> =
  { value: Value } | { failure: Failure } | { held: Held } | Exclude<Admission, { permit: unknown }> | { ended: true };

/** One route's part in a walk: it waits for a slot, passes the breakers, and makes the call. */
export class Leg<Value> {
  readonly route: Route<Value>;
  /** It has been silent for longer than its hedge time. */
  isOverdue = false;
  readonly #slots: Slots;
  readonly #stop = new AbortController();
  readonly #onOverdue: () => void;
  #hedge?: NodeJS.Timeout;
  #silentSince = 0;
  #isQueued = true;

  constructor(route: Route<Value>, slots: Slots, onOverdue: () => void) {
    this.route = route;
    this.#slots = slots;
    this.#onOverdue = onOverdue;
  }

  /** Never rejects. */
  async run(breakers: Pick<Breakers, 'admit'>, after?: ModelFailure): Promise<LegResult<Value>> {
    const startedAt = performance.now();
    this.#watchFrom(startedAt);
    const hasSlot = await this.#slots.take(this.#stop.signal, this.route.workflow);
    this.#isQueued = false;
    this.#watchFrom(Math.max(startedAt, this.#slots.heardAt));
    try {
      return hasSlot ? await this.#call(breakers, after) : { ended: true };
    } finally {
      clearTimeout(this.#hedge);
      if (hasSlot) this.#slots.give();
    }
  }

  stop(reason: unknown = ABANDONED): void {
    this.#stop.abort(reason);
  }

  async #call(breakers: Pick<Breakers, 'admit'>, after?: ModelFailure): Promise<LegResult<Value>> {
    const { model } = this.route;
    const { signal } = this.#stop;
    const admission = await breakers.admit([
      breakerRef('PROVIDER', splitModelId(model).provider),
      breakerRef('MODEL', model),
    ]);
    if ('refusal' in admission) return admission;
    try {
      signal.throwIfAborted();
      const value = await this.route.call({
        signal,
        after,
        heard: () => this.#heard(),
        offTheClock: (wait) => this.#offTheClock(wait),
      });
      admission.permit.succeed();
      this.#slots.heardAt = performance.now();
      return { value };
    } catch (error) {
      if (signal.aborted) {
        admission.permit.release();
        return { ended: true };
      }
      if (error instanceof Held) {
        admission.permit.release();
        return { held: error };
      }
      const failure = attributed(classifyProviderError(error), model);
      admission.permit.fail(failure);
      return { failure };
    }
  }

  #heard(): void {
    clearTimeout(this.#hedge);
    this.isOverdue = false;
    this.#slots.heardAt = performance.now();
  }

  async #offTheClock<T>(wait: Promise<T>): Promise<T> {
    const silentMs = performance.now() - this.#silentSince;
    clearTimeout(this.#hedge);
    try {
      return await wait;
    } finally {
      if (!this.isOverdue) this.#watchFrom(performance.now() - silentMs);
    }
  }

  /** Time in the queue counts as silence only while the provider is silent to the calls ahead, too. */
  #watchFrom(silentSince: number): void {
    const { hedgeMs = false } = this.route;
    clearTimeout(this.#hedge);
    this.#silentSince = silentSince;
    if (hedgeMs === false) return;
    const onTime = (): void => {
      if (this.#isQueued && this.#slots.heardAt > silentSince) {
        this.#watchFrom(this.#slots.heardAt);
        return;
      }
      this.isOverdue = true;
      this.#onOverdue();
    };
    this.#hedge = setTimeout(onTime, timerMs(silentSince + hedgeMs - performance.now()));
  }
}
