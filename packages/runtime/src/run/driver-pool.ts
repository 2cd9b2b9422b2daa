import { begin, type Escalation, type EventData, ReweaveError, type Workflow } from '@reweave/engine';
import { lackedFunctions } from '../actions/given-functions.ts';
import { type RunToAdopt, unfinishedAmong } from '../store/due-runs.ts';
import { CorruptDatabase } from '../store/index.ts';
import { isAdmitted } from '../store/places.ts';
import { fencesOf, latestTimeOf } from '../store/runs.ts';
import { type Clock, neverBack } from './clock.ts';
import { RunDriver } from './driver.ts';
import type { Leases } from './lease-manager.ts';
import type { RunServices } from './services.ts';
import { Shares } from './shares.ts';

export interface DriverPoolOptions {
  /** How many runs it drives at once, but for the workflows' reserves. */
  capacity: number;
  /** It stores starts and decisions, and leaves all work to other processes. */
  passive?: boolean;
}

/** The runs that this process owns, each with its driver. */
export class DriverPool {
  /** Called whenever a run has been let go, and so a place is free. */
  onVacancy: () => void = () => {};
  /** Called when a run has been released that a time, an event, a worker or its turn will wake. */
  onWaiting: () => void = () => {};
  /** Called with a run's escalations when it is taken up or let go, or found at rest by one who waits for it. */
  onEscalations: (runId: string, escalations: Iterable<Escalation>) => void = () => {};
  /** The runs that need a plain function which this process's version of their workflow lacks. */
  readonly unfit = new Set<string>();
  readonly shares: Shares;
  readonly #drivers = new Map<string, RunDriver>();
  readonly #adopting = new Map<string, Promise<unknown>>();
  /** The previous owner of each run whose claim or load failed here, so that the next try is not counted as a crash. */
  readonly #halfTaken = new Map<string, string | null>();
  /** The time as it would be had the clock never been set back. */
  readonly undisturbed: Clock;
  readonly #isCrowded = (): boolean => this.shares.free <= 0;
  #isClosing = false;
  #nextPruneAt = -Infinity;
  #stopWatching?: () => void;

  constructor(
    readonly services: RunServices,
    readonly leases: Leases,
    private readonly options: DriverPoolOptions,
  ) {
    this.shares = new Shares(options.capacity);
    this.undisturbed = neverBack(services.clock);
    services.store.changes.subscribe(({ topic, id }) => {
      if (topic === 'event') for (const driver of this.#drivers.values()) driver.hear(id);
    });
  }

  get isClosing(): boolean {
    return this.#isClosing;
  }

  get runIds(): string[] {
    return [...this.#drivers.keys()];
  }

  /** The workflows whose plain functions this process has. */
  get programs(): string[] {
    return this.services.functions?.workflows ?? [];
  }

  /** Whether it is known to lack a plain function of the run. It then stores starts and decisions, and does no work. */
  leavesToProgram(runId: string, run: { workflow: string; hasFunctions: boolean }): boolean {
    return run.hasFunctions && (!this.services.functions?.of(run.workflow) || this.unfit.has(runId));
  }

  /** Forgets the unfit runs that have ended or been removed, as a sweep reads one more row for each. It looks once a lease. */
  async pruneUnfit(): Promise<void> {
    const { store, clock, settings } = this.services;
    if (this.unfit.size === 0 || clock.steady() < this.#nextPruneAt) return;
    this.#nextPruneAt = clock.steady() + settings.leaseMs;
    const runIds = [...this.unfit].filter((runId) => !this.has(runId));
    const unfinished = await unfinishedAmong(store.database, runIds);
    for (const runId of runIds) if (!unfinished.has(runId)) this.unfit.delete(runId);
  }

  /** How many more runs of the workflow it would do the work of. */
  roomFor(workflow: string): number {
    return this.options.passive || this.#isClosing ? 0 : this.shares.roomFor(workflow);
  }

  driverOf(runId: string): RunDriver | undefined {
    return this.#drivers.get(runId);
  }

  has(runId: string): boolean {
    return this.#drivers.has(runId) || this.#adopting.has(runId);
  }

  /** Whether that owner no longer drives the run. This process's own runs can be lost too, if their loop breaks. */
  isForsaken(runId: string, ownerId: string): boolean {
    return ownerId === this.leases.ownerId ? !this.has(runId) : this.leases.lastSeen(ownerId) === undefined;
  }

  /** The time for a run that was last written then. If that lies ahead, the run keeps to the clock as it was. */
  timeFor(updatedAt: number): number {
    const now = this.services.clock.now();
    return updatedAt > now ? Math.max(updatedAt, this.undisturbed.now()) : now;
  }

  /** Begins a new run. With no room for it, it is only stored, for whoever next has some. */
  launch(start: EventData['RunStarted'], idempotencyKey?: string): RunDriver {
    const clock = neverBack(this.services.clock);
    const isQueued = this.#lacksFunctions(start.id, start.workflow) || this.roomFor(start.workflow.name) <= 0;
    const render = this.services.performer.renderer({ runId: start.id, workflow: start.workflow, input: start.input });
    const begun = begin(start, { now: clock.now(), random: clock.random(), render, draining: isQueued });
    const origin = { ownerId: isQueued ? undefined : this.leases.ownerId, idempotencyKey };
    const driver = this.#enlist(
      new RunDriver({ ...this.services, clock }, begun.state, { fence: 1, origin }, isQueued, this.#isCrowded),
      isQueued ? undefined : this.shares.take(start.workflow.name),
    );
    driver.accept(begun);
    if (start.limit && !isQueued) this.#admitAtOnce(driver);
    return driver;
  }

  /**
   * Takes a run from nobody, or from an owner that has forsaken it, and resolves with whether it got it. `first` is
   * called before the run can be let go again.
   */
  async adopt(
    { id: runId, ownerId: from, workflow }: RunToAdopt,
    first?: (driver: RunDriver) => void,
  ): Promise<boolean> {
    if (this.has(runId)) {
      await this.#adopting.get(runId)?.catch(() => {});
      return false;
    }
    const leave = this.shares.take(workflow);
    const adopting = this.#adopt(runId, from, leave, first);
    this.#adopting.set(runId, adopting);
    return adopting.finally(() => {
      this.#adopting.delete(runId);
      if (!this.#drivers.has(runId)) leave();
    });
  }

  /** Resolves once every run has come to rest or been handed over. */
  async close(): Promise<void> {
    this.#isClosing = true;
    for (const driver of this.#drivers.values()) driver.leave();
    while (this.#drivers.size + this.#adopting.size > 0) {
      await Promise.allSettled([...this.#adopting.values(), ...[...this.#drivers.values()].map(({ ended }) => ended)]);
    }
  }

  #lacksFunctions(runId: string, workflow: Workflow): boolean {
    const { functions, log } = this.services;
    const lacked = lackedFunctions(workflow, functions);
    if (lacked.length > 0 && functions?.of(workflow.name) && !this.unfit.has(runId)) {
      this.unfit.add(runId);
      log.warn({ runId, lacked }, 'The run is left for a version of this program that has all its functions.');
    }
    return lacked.length > 0;
  }

  /** The first commit may admit the run. If this check fails, `Run.woken` is still set, so the run is due once released. */
  #admitAtOnce(driver: RunDriver): void {
    const look = async (): Promise<void> => {
      if ((await driver.stored()) && (await isAdmitted(this.services.store.database, driver.state.head.id)))
        driver.report({ type: 'admitted' });
    };
    driver.holding(look).catch(() => {});
  }

  async #adopt(
    runId: string,
    from: string | null,
    leave: () => void,
    first?: (driver: RunDriver) => void,
  ): Promise<boolean> {
    const { store, log } = this.services;
    const { ownerId } = this.leases;
    const noted = from === ownerId ? this.#halfTaken.get(runId) : undefined;
    const last = noted === undefined ? from : noted;
    this.#halfTaken.set(runId, last);
    const fence = await store.ledger.claim(runId, ownerId, from);
    if (fence === undefined) {
      this.#halfTaken.delete(runId);
      return false;
    }
    if (last !== null && last !== ownerId) this.leases.endChildrenOf(last);
    const { state, head, strategy, damage } = await store.ledger.load(runId);
    const latest = await latestTimeOf(store.database, runId);
    const hasTurn = state.head.awaitsTurn && (await isAdmitted(store.database, runId));
    const clock = neverBack(this.services.clock, this.timeFor(latest));
    this.#halfTaken.delete(runId);
    if (damage) log.warn({ runId, strategy }, `The record of the run is damaged. ${damage}`);
    const isPassive = this.#lacksFunctions(runId, state.workflow) || this.options.passive === true;
    const driver = this.#enlist(
      new RunDriver({ ...this.services, clock }, state, { fence, head }, this.#isClosing || isPassive, this.#isCrowded),
      leave,
    );
    if (this.#isClosing) driver.leave();
    else if (isPassive) driver.drain();
    driver.report({ type: 'resumed', crashed: last !== null, strategy, damage });
    if (hasTurn) driver.report({ type: 'admitted' });
    // A caller that found no driver would take the run up again, without end.
    if (driver.error) throw driver.error;
    first?.(driver);
    this.onEscalations(runId, state.escalations.values());
    return true;
  }

  /** The timer also keeps the process alive, as a step may wait on something that Node cannot see. */
  #watchFences(): void {
    this.#stopWatching = this.services.clock.after(this.services.settings.leaseMs, () => {
      this.#watchFences();
      // If the store cannot say, the next look makes up for this one.
      this.#dropTakenOver().catch(() => {});
    });
  }

  /** An owner learns of a takeover from a refused commit, and one that only waits would never make another. */
  async #dropTakenOver(): Promise<void> {
    for (const [runId, fence] of await fencesOf(this.services.store.database, this.runIds)) {
      const driver = this.#drivers.get(runId);
      if (driver && driver.fence < fence) driver.report();
    }
  }

  /** `leave` frees its place, if it has one. */
  #enlist(driver: RunDriver, leave?: () => void): RunDriver {
    const runId = driver.state.head.id;
    this.#drivers.set(runId, driver);
    if (this.#drivers.size === 1) this.#watchFences();
    void driver.ended.then((ending) => {
      this.#drivers.delete(runId);
      leave?.();
      if (this.#drivers.size === 0) this.#stopWatching?.();
      if (ending === 'lost' && !driver.error)
        this.services.log.warn({ runId }, 'Another process has taken the run over.');
      else if (driver.error instanceof CorruptDatabase) this.services.log.error({ runId }, driver.error.message);
      else if (driver.error && !(driver.error instanceof ReweaveError))
        this.services.log.error({ runId, err: driver.error }, 'The loop of the run broke.');
      const { head, index } = driver.state;
      if (ending === 'released' && (index.counts.sleeping > 0 || head.awaitsTurn)) this.onWaiting();
      if (ending === 'released') this.onEscalations(runId, driver.state.escalations.values());
      this.onVacancy();
    });
    return driver;
  }
}
