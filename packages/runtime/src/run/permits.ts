import type { BreakerRef, CommandOf, Failure } from '@reweave/engine';
import type { Stop } from '../actions/stop.ts';
import type { Breakers, Permit } from '../breakers/breakers.ts';

/** The leave that skill and node breakers have given a run's tries, held until the engine says how each try went. */
export class Permits {
  readonly #held = new Map<string, Map<string, Permit>>();
  #isClosed = false;

  constructor(private readonly breakers: Breakers) {}

  /** Gives the refusal, if there is one. Where only another run's probe is in the way, its result is waited for. */
  async admit(nodeId: string, refs: BreakerRef[], stop: Stop): Promise<Failure | undefined> {
    const held = new Map<string, Permit>();
    this.#held.set(nodeId, held);
    for (const ref of refs) {
      let admission = await this.breakers.admit([ref]);
      while ('refusal' in admission && admission.probeEnded && held.size === 0 && !stop.aborted) {
        await admission.probeEnded(stop.signal);
        admission = await this.breakers.admit([ref]);
      }
      if ('refusal' in admission) return admission.refusal;
      if (this.#isClosed) admission.permit.release();
      else held.set(ref.id, admission.permit);
    }
    return undefined;
  }

  async count({ nodeId, results }: CommandOf<'count'>): Promise<void> {
    const held = this.#held.get(nodeId);
    this.#held.delete(nodeId);
    for (const [id, permit] of held ?? []) if (!results.some(({ breaker }) => breaker.id === id)) permit.release();
    for (const { breaker, failure } of results) {
      // A try that needed no leave, such as a retry or one that a person asked for, counts if it would have got it.
      const permit = held?.get(breaker.id) ?? (await this.#ask(breaker));
      if (failure) permit?.fail(failure);
      else permit?.succeed();
    }
  }

  /** Gives back all that it holds, and any that is still on its way. */
  close(): void {
    this.#isClosed = true;
    for (const held of this.#held.values()) for (const permit of held.values()) permit.release();
    this.#held.clear();
  }

  async #ask(ref: BreakerRef): Promise<Permit | undefined> {
    const admission = await this.breakers.admit([ref]);
    return 'permit' in admission ? admission.permit : undefined;
  }
}
