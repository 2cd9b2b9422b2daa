import { chainFailure, type Failure, type ModelFailure } from '@reweave/engine';
import type { Breakers } from '../../breakers/breakers.ts';
import { CircuitBreakerRegistry } from '../../breakers/registry.ts';
import { splitModelId } from '../model-id.ts';
import { HedgeLosses } from './hedge-losses.ts';
import type { ChainAnswer, Route } from './route.ts';
import { Slots } from './slots.ts';
import { type ChainContext, Walk } from './walk.ts';

export class FallbackChainExhaustedError extends Error {
  override readonly name = 'FallbackChainExhaustedError';
  /** Why each model failed or was passed over. */
  readonly causes: ModelFailure[];
  /** The cause that says most about what to do next. */
  readonly failure: Failure;

  constructor(causes: ModelFailure[]) {
    const failure = chainFailure(causes);
    super(failure.message);
    this.causes = causes;
    this.failure = failure;
  }
}

/** Keep one for many calls: it remembers which models are down, asked for a wait, or keep losing hedges. */
export class ProviderFallbackChain {
  readonly #context: ChainContext;
  readonly #slots = new Map<string, Slots>();

  constructor(breakers: Pick<Breakers, 'admit'> = new CircuitBreakerRegistry()) {
    this.#context = { breakers, hedgeLosses: new HedgeLosses(), slotsOf: (route) => this.#slotsOf(route) };
  }

  /**
   * Gives the first good answer, moving on without delay and trying each model once at most. Content that a provider
   * refused goes to no other. Rejects with `FallbackChainExhaustedError`, or with the signal's reason.
   */
  async tryProviders<Value>(
    routes: Route<Value>[],
    { signal }: { signal?: AbortSignal } = {},
  ): Promise<ChainAnswer<Value>> {
    signal?.throwIfAborted();
    const distinct = [...new Map(routes.map((route) => [route.model, route])).values()];
    const walk = new Walk(distinct, this.#context);
    const stop = (): void => walk.stop(signal?.reason);
    signal?.addEventListener('abort', stop);
    await walk.run();
    signal?.removeEventListener('abort', stop);
    if (walk.answer) return walk.answer;
    signal?.throwIfAborted();
    throw new FallbackChainExhaustedError([...walk.failures].map(([model, failure]) => ({ model, failure })));
  }

  #slotsOf({ model, concurrency = Infinity }: Route<unknown>): Slots {
    const { provider } = splitModelId(model);
    const slots = this.#slots.get(provider) ?? new Slots(concurrency);
    this.#slots.set(provider, slots);
    return slots;
  }
}
