import { CircuitBreakerRegistry } from '../../packages/runtime/src/breakers/registry.ts';
import { DAY_MS } from '../../packages/runtime/src/timers.ts';
import type { World } from './world.ts';

/** Breakers that refuse now and then, and count the permits that have not been given back. */
export class FickleBreakers {
  permits = 0;

  constructor(private readonly world: World) {}

  stateOf = () => 'CLOSED';
  isAvailable = () => true;
  halfOpen = async () => {};

  async admit([{ id }]) {
    if (this.world.strikes('refusal'))
      return { refusal: { kind: 'CIRCUIT_OPEN', message: 'Its breaker is open.', didNothing: true, breakerId: id } };
    this.permits += 1;
    const settle = () => {
      this.permits -= 1;
    };
    return { permit: { succeed: settle, fail: settle, release: settle } };
  }
}

/** The product's own, in memory. They go by the real clock, so no cooldown ends within a seed. */
export class RealBreakers extends CircuitBreakerRegistry {
  constructor() {
    super({ threshold: 3, cooldownMs: DAY_MS });
  }

  get isAnyOpen(): boolean {
    return [...this.breakers.values()].some(({ state }) => state === 'OPEN');
  }

  async halfOpen(refs, reason: string): Promise<void> {
    for (const { id } of refs) this.breakers.get(id)?.halfOpen(reason);
  }
}
