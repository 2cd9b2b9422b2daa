import { sleep } from '../run/clock.ts';
import type { DriverPool } from '../run/driver-pool.ts';
import { CorruptDatabase, isUnavailable } from '../store/index.ts';
import { deliverEvents } from '../store/sent-events.ts';
import { dueRuns, runOwners, runsAhead, runsOwnedBy, type Stray } from '../store/strays.ts';

const WATCH_MS = 50;
/** Runs are rebuilt this many at a time, so that the first are moving again while the rest are read. */
const BATCH_SIZE = 64;
/** A run that could not be taken up is left alone this long, so that it does not crowd out the others. */
const QUARANTINE_MS = 60_000;

/** Finds the runs that need an owner, and takes them up. Any number of processes may do so at once. */
export class RecoveryBootstrapper {
  readonly #quarantined = new Map<string, number>();

  constructor(private readonly drivers: DriverPool) {}

  /** Waits to see which owners are dead, takes up their runs and any that are due, and gives the ids of those it got. */
  async bootstrap(): Promise<string[]> {
    await Promise.all((await runOwners(this.drivers.services.store.database)).map((ownerId) => this.#watch(ownerId)));
    return this.#takeUp(await this.#strays(Number.MAX_SAFE_INTEGER), () => !this.drivers.isClosing);
  }

  /** Takes up as many as there is room for, waiting for nothing. Resolves with whether more may be left. */
  async sweep({ dueOnly = false } = {}): Promise<boolean> {
    const { drivers } = this;
    if (drivers.room <= 0) return true;
    const wanted = drivers.room;
    const strays = await this.#strays(wanted + this.#quarantined.size + drivers.unfit.size, dueOnly);
    await this.#takeUp(strays, () => drivers.room > 0);
    return strays.length >= wanted;
  }

  /** Until the owner has either shown life or let its lease run out. */
  async #watch(ownerId: string): Promise<void> {
    const { leases, services } = this.drivers;
    const first = ownerId === leases.ownerId ? undefined : leases.lastSeen(ownerId);
    while (first !== undefined && leases.lastSeen(ownerId) === first) await sleep(services.clock, WATCH_MS);
  }

  /** Interrupted runs first, then those that were queued, handed over or woken, or have reached a time. */
  async #strays(limit: number, dueOnly = false): Promise<Stray[]> {
    const { drivers } = this;
    const { store, clock } = drivers.services;
    const { programs, unfit } = drivers;
    const found: Stray[][] = [];
    for (const ownerId of dueOnly ? [] : await runOwners(store.database)) {
      if (ownerId !== drivers.leases.ownerId && drivers.leases.lastSeen(ownerId) !== undefined) continue;
      found.push(await runsOwnedBy(store.database, programs, ownerId));
    }
    await deliverEvents(store, clock.now());
    const now = clock.now();
    const due = await dueRuns(store.database, programs, now, drivers.undisturbed.now(), limit);
    found.push(due);
    if (due.length < limit) found.push(await runsAhead(store.database, programs, now, limit - due.length));
    for (const [id, until] of this.#quarantined) if (until <= clock.steady()) this.#quarantined.delete(id);
    return found.flat().filter(({ id }) => !drivers.has(id) && !this.#quarantined.has(id) && !unfit.has(id));
  }

  async #takeUp(strays: Stray[], mayGoOn: () => boolean): Promise<string[]> {
    const taken: string[] = [];
    for (let at = 0; at < strays.length && mayGoOn(); at += BATCH_SIZE) {
      const batch = strays.slice(at, at + BATCH_SIZE);
      const results = await Promise.all(batch.map((stray) => mayGoOn() && this.#adopt(stray)));
      taken.push(...batch.filter((_, place) => results[place]).map(({ id }) => id));
    }
    return taken;
  }

  async #adopt({ id, ownerId }: Stray): Promise<boolean> {
    const { clock, log } = this.drivers.services;
    if (ownerId === this.drivers.leases.ownerId) this.#quarantined.set(id, clock.steady() + QUARANTINE_MS / 10);
    try {
      return await this.drivers.adopt(id, ownerId);
    } catch (error) {
      if (isUnavailable(error) || error instanceof CorruptDatabase) throw error;
      this.#quarantined.set(id, clock.steady() + QUARANTINE_MS);
      log.error({ runId: id, err: error }, 'The run could not be recovered.');
      return false;
    }
  }
}
