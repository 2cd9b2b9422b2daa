import type { Settings, Store } from '@reweave/runtime';
import type { RealBreakers } from './breakers.ts';
import type { Process } from './process.ts';
import { Random } from './random.ts';
import { Timeline } from './timeline.ts';
import { Witness } from './witness.ts';
import { Workers } from './workers.ts';

/** How likely each fault is at its worst. Each seed draws its own share of that, so some have few kinds and some all. */
const WORST_RATES = {
  action: 0.3,
  provider: 0.5,
  refusal: 0.1,
  store: 0.1,
  crash: 0.04,
  freeze: 0.03,
  silence: 0.01,
  clock: 0.03,
};

export type Fault = keyof typeof WORST_RATES;

/** All that one seed's processes share. */
export class World {
  readonly random: Random;
  readonly timeline = new Timeline();
  readonly witness = new Witness(this.timeline);
  workers = new Workers(this);
  /** How far the machine's clock has been set from the true time. */
  clockErrorMs = 0;
  sharedBreakers?: RealBreakers;
  /** If set, a process dies at that chance of a crash from now. There is one before each write, and one after. */
  crashIn?: number;
  /** The dead and the closed too. */
  readonly processes: Process[] = [];
  readonly #rates = new Map<string, number>();

  constructor(
    seed: number,
    readonly store: Store,
    readonly settings: Settings,
  ) {
    this.random = new Random(seed);
    for (const [fault, rate] of Object.entries(WORST_RATES))
      this.#rates.set(fault, rate * this.random.pick([0, 0.3, 1]));
  }

  get living(): Process[] {
    return this.processes.filter(({ isDead }) => !isDead);
  }

  /** Whether that fault happens now. */
  strikes(fault: Fault): boolean {
    const isDue = fault === 'crash' && this.crashIn !== undefined && --this.crashIn === 0;
    const strikes = this.random.chance(this.#rates.get(fault) ?? 0) || isDue;
    if (strikes) this.witness.tally(`fault: ${fault}`);
    return strikes;
  }

  jumpClock(): void {
    const byMs = this.random.pick([-1, 1]) * this.random.pick([300, 15_000, 3_600_000]);
    this.clockErrorMs += byMs;
    this.witness.note(`the clock jumps by ${byMs} ms`);
    this.witness.tally(`fault: clock ${byMs < 0 ? 'back' : 'forward'}`);
  }

  /** Has it happen that many times, at random moments. */
  schedule(count: number, withinMs: number, happen: () => void): void {
    for (let made = 0; made < count; made += 1) this.timeline.after(this.random.between(0, withinMs), happen);
  }

  calm(): void {
    this.#rates.clear();
  }
}
