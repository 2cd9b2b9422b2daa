import { sleep } from '../run/clock.ts';
import type { DriverPool } from '../run/driver-pool.ts';
import { type RunToAdopt, runOwners, runsAhead, runsOwnedBy } from '../store/due-runs.ts';
import { CorruptDatabase, isUnavailable } from '../store/index.ts';
import { deliverEvents } from '../store/sent-events.ts';
import { type Due, dueOfEach } from './due.ts';

const WATCH_MS = 50;
/** Runs are rebuilt this many at a time, so that the first are moving again while the rest are read. */
const BATCH_SIZE = 64;
/** A run that could not be taken up is left alone this long, so that it does not crowd out the others. */
const QUARANTINE_MS = 60_000;
const ALL = Number.MAX_SAFE_INTEGER;

/** Finds the runs that need an owner, and takes them up. Any number of processes may do so at once. */
export class RecoveryBootstrapper {
  readonly #quarantined = new Map<string, number>();

  constructor(private readonly drivers: DriverPool) {}

  /** Waits to see which owners are dead, takes up their runs and any that are due, and gives the ids of those it got. */
  async bootstrap(): Promise<string[]> {
    await Promise.all((await runOwners(this.drivers.services.store.database)).map((ownerId) => this.#watch(ownerId)));
    const { runs } = await this.#runsToAdopt(() => ALL, ALL);
    return this.#takeUp(runs, () => !this.drivers.isClosing);
  }

  /** Takes up as many as there is room for, waiting for nothing. Resolves with whether more may be left. */
  async sweep({ dueOnly = false } = {}): Promise<boolean> {
    const { drivers } = this;
    const passedBy = this.#quarantined.size + drivers.unfit.size;
    const wanted = (room: number): number => (room > 0 ? room + passedBy : 0);
    const wantedOf = (workflow: string): number => wanted(drivers.roomFor(workflow));
    const { runs, hasMore } = await this.#runsToAdopt(wantedOf, wanted(drivers.shares.free), dueOnly);
    const taken = await this.#takeUp(runs, ({ workflow }) => drivers.roomFor(workflow) > 0);
    return hasMore || taken.length < runs.length;
  }

  /** Until the owner has either shown life or let its lease run out. */
  async #watch(ownerId: string): Promise<void> {
    const { leases, services } = this.drivers;
    const first = ownerId === leases.ownerId ? undefined : leases.lastSeen(ownerId);
    while (first !== undefined && leases.lastSeen(ownerId) === first) await sleep(services.clock, WATCH_MS);
  }

  /** Workflows take turns. Of each, interrupted runs come first, then those that were queued, handed over or woken, or have reached a time. */
  async #runsToAdopt(wantedOf: (workflow: string) => number, mostAhead: number, dueOnly = false): Promise<Due> {
    const { drivers } = this;
    const { store, clock } = drivers.services;
    const { programs, unfit } = drivers;
    await drivers.pruneUnfit();
    const found: RunToAdopt[][] = [];
    for (const ownerId of dueOnly ? [] : await runOwners(store.database)) {
      if (ownerId !== drivers.leases.ownerId && drivers.leases.lastSeen(ownerId) !== undefined) continue;
      found.push(await runsOwnedBy(store.database, programs, ownerId));
    }
    await deliverEvents(store, clock.now());
    const now = clock.now();
    const due = await dueOfEach(drivers, { now, undisturbed: drivers.undisturbed.now() }, wantedOf);
    const ahead = due.hasMore || mostAhead === 0 ? [] : await runsAhead(store.database, programs, now, mostAhead);
    found.push(due.runs, ahead);
    for (const [id, until] of this.#quarantined) if (until <= clock.steady()) this.#quarantined.delete(id);
    const runs = found.flat().filter(({ id }) => !drivers.has(id) && !this.#quarantined.has(id) && !unfit.has(id));
    return { runs: drivers.shares.inTurn(runs), hasMore: due.hasMore || ahead.length >= mostAhead };
  }

  async #takeUp(runs: RunToAdopt[], hasRoom: (run: RunToAdopt) => boolean): Promise<string[]> {
    const taken: string[] = [];
    for (let at = 0; at < runs.length; at += BATCH_SIZE) {
      const batch = runs.slice(at, at + BATCH_SIZE);
      const results = await Promise.all(batch.map((run) => hasRoom(run) && this.#adopt(run)));
      taken.push(...batch.filter((_, place) => results[place]).map(({ id }) => id));
    }
    return taken;
  }

  async #adopt(run: RunToAdopt): Promise<boolean> {
    const { id, ownerId } = run;
    const { clock, log } = this.drivers.services;
    if (ownerId === this.drivers.leases.ownerId) this.#quarantined.set(id, clock.steady() + QUARANTINE_MS / 10);
    try {
      return await this.drivers.adopt(run);
    } catch (error) {
      if (isUnavailable(error) || error instanceof CorruptDatabase) throw error;
      this.#quarantined.set(id, clock.steady() + QUARANTINE_MS);
      log.error({ runId: id, err: error }, 'The run could not be recovered.');
      return false;
    }
  }
}
