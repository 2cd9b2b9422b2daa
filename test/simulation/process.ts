import { RecoveryBootstrapper } from '../../packages/runtime/src/recovery/bootstrapper.ts';
import { ParkedNodes } from '../../packages/runtime/src/recovery/parked.ts';
import { type Clock, sleep } from '../../packages/runtime/src/run/clock.ts';
import { DriverPool } from '../../packages/runtime/src/run/driver-pool.ts';
import { RunHost } from '../../packages/runtime/src/run/run-host.ts';
import { isUnavailable } from '../../packages/runtime/src/store/index.ts';
import { FickleBreakers, type RealBreakers } from './breakers.ts';
import { faultyStore } from './faulty-store.ts';
import { ScriptedPerformer } from './performer.ts';
import type { World } from './world.ts';

const SWEEP_MS = 250;

/** One server: the real run loop, on a clock that stops when it is frozen or killed. */
export class Process implements Clock {
  readonly id: string;
  readonly drivers: DriverPool;
  readonly runs: RunHost;
  readonly breakers: FickleBreakers | RealBreakers;
  readonly listeners = new Set<(change) => void>();
  isDead = false;
  #frozenUntil = 0;
  /** When its heartbeat last stopped, and when it goes on. */
  #silence = { from: 0, until: 0 };

  constructor(readonly world: World) {
    const { random, settings, witness } = world;
    this.id = `p${world.processes.push(this)}`;
    this.breakers = world.sharedBreakers ?? new FickleBreakers(world);
    const services = {
      store: faultyStore(this),
      performer: new ScriptedPerformer(this),
      breakers: this.breakers,
      // The pace itself has tests of its own. Here it is a wait during which anything may happen.
      pacer: { wait: (_, signal) => sleep(this, random.between(0, 400), signal) },
      routes: { ofStep: () => ({ wait: (signal) => sleep(this, random.between(0, 400), signal) }) },
      clock: this,
      settings,
      log: { warn() {}, error: ({ err }, message) => witness.fail('the loop holds', `${message} ${err?.stack}`) },
    };
    const leases = {
      ownerId: this.id,
      lastSeen: (ownerId) => world.processes.find(({ id }) => id === ownerId).lastSeen,
      endChildrenOf() {},
    };
    this.drivers = new DriverPool(services, leases, { capacity: random.pick([1, 8, 8]) });
    this.runs = new RunHost(this.drivers, settings);
    const recovery = new RecoveryBootstrapper(this.drivers);
    const parked = new ParkedNodes(services, this.runs, settings.breaker.cooldownMs);
    if (random.chance(0.3)) this.#attend(recovery.bootstrap());
    void this.#repeat(() => recovery.sweep());
    void this.#repeat(() => parked.release());
  }

  get lastSeen(): number | undefined {
    const { from, until } = this.#silence;
    if (this.steady() >= until) return this.steady();
    return this.steady() - from < this.world.settings.leaseMs ? from : undefined;
  }

  now(): number {
    return this.world.timeline.now + this.world.clockErrorMs;
  }

  steady(): number {
    return this.world.timeline.now;
  }

  random(): number {
    return this.world.random.next();
  }

  after(delayMs: number, callback: () => void): () => void {
    const fire = () => {
      if (this.isDead) return;
      if (this.steady() < this.#frozenUntil)
        cancel = this.world.timeline.after(this.#frozenUntil - this.steady(), fire);
      else callback();
    };
    let cancel = this.world.timeline.after(delayMs, fire);
    return () => cancel();
  }

  /** Another is started in its place. Its death is plain at once on its own machine, and after a lease on others. */
  kill(): void {
    const { random, timeline, witness } = this.world;
    witness.note(`${this.id} is gone`);
    this.isDead = true;
    this.#silence = { from: random.pick([0, this.steady()]), until: Number.POSITIVE_INFINITY };
    timeline.after(random.between(0, 300), () => new Process(this.world));
  }

  /** It stands still for longer than its lease, and then goes on as if nothing had happened. */
  freeze(): void {
    const { random, settings, witness } = this.world;
    witness.note(`${this.id} freezes`);
    this.#frozenUntil = this.steady() + settings.leaseMs + random.between(0, 500);
    this.#silence = { from: this.steady(), until: this.#frozenUntil };
  }

  /** Its lease runs out while it works on. */
  silence(): void {
    this.world.witness.note(`${this.id} loses its lease`);
    this.#silence = { from: 0, until: this.steady() + this.world.random.between(100, 600) };
  }

  shutDown(): void {
    if (this.drivers.isClosing) return;
    this.world.witness.note(`${this.id} shuts down`);
    this.#attend(this.drivers.close().then(() => this.kill()));
  }

  async #repeat(pass: () => Promise<unknown>): Promise<void> {
    while (!this.drivers.isClosing) {
      await this.#attend(pass());
      await sleep(this, SWEEP_MS + this.world.random.between(0, 50));
    }
  }

  #attend(work: Promise<unknown>): Promise<unknown> {
    return work.catch((error) => isUnavailable(error) || this.world.witness.fail('the loop holds', error.stack));
  }
}
