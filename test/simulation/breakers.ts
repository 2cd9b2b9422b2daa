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
