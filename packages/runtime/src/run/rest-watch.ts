import { isDeepStrictEqual } from 'node:util';
import { isFinished } from '@reweave/engine';
import { holdersAhead } from '../store/places.ts';
import { isAtRest, isSuspended, outwaitsUntil } from '../waiting/rest.ts';
import type { DriverPool } from './driver-pool.ts';
import { runPositionOf } from './request-router.ts';

/** `taken`: it needed an owner, and this process now drives it. */
type RestCheck = 'atRest' | 'taken' | 'moving';

/** Looks at runs for one caller who waits, and takes up those that need an owner. */
export class RestWatch {
  /** The state in which each was found to have a timer, a task or an outage to sit out, so that it is not read again meanwhile. */
  readonly #satOut = new Map<string, { seq: number; until: number }>();

  /** When each run that only its program can take up was first seen to need it, or Infinity once that has been said. */
  readonly #leftAt = new Map<string, number>();

  constructor(private readonly drivers: DriverPool) {}

  async look(runId: string): Promise<RestCheck> {
    const { drivers } = this;
    const { store, clock } = drivers.services;
    const { status, ownerId, wakeAt, headSeq, ...run } = await runPositionOf(drivers, runId);
    const { workflow } = run;
    if (isFinished(status)) return 'atRest';
    if (ownerId === null && isSuspended(status) && (wakeAt ?? Infinity) > clock.now()) {
      const holders = status === 'WAITING' ? await holdersAhead(store.database, runId) : [];
      if (holders.length > 0) return this.#lookAhead(runId, holders);
      const satOut = this.#satOut.get(runId);
      if (headSeq === satOut?.seq && clock.now() < satOut.until) return 'moving';
      const records = await store.ledger.read(runId);
      if (records && isAtRest(records, clock.now())) return 'atRest';
      drivers.onEscalations(runId, records?.escalations ?? []);
      const until = outwaitsUntil(records?.escalations ?? []);
      this.#satOut.set(runId, { seq: headSeq, until: until > clock.now() ? until : Infinity });
    } else if (ownerId === null || drivers.isForsaken(runId, ownerId)) {
      if (drivers.leavesToProgram(runId, run)) this.#noteLeft(runId);
      else if (drivers.roomFor(workflow) > 0 && (await drivers.adopt({ id: runId, ownerId, workflow }))) return 'taken';
    }
    return 'moving';
  }

  /** A program that is running takes it up at once. If none does, the caller is told what the wait is for. */
  #noteLeft(runId: string): void {
    const { clock, log, settings } = this.drivers.services;
    const since = this.#leftAt.get(runId) ?? clock.steady();
    const isLong = clock.steady() - since > settings.leaseMs;
    this.#leftAt.set(runId, isLong ? Infinity : since);
    if (isLong) log.warn({ runId }, 'The run waits for the program that has its functions.');
  }

  /** A run that waits for its turn is at rest only while all that hold it up are. There may be no server to drive those. */
  async #lookAhead(runId: string, holders: string[]): Promise<RestCheck> {
    const sightings = await Promise.all(holders.map((id) => this.look(id)));
    if (sightings.some((sighting) => sighting !== 'atRest')) return 'moving';
    const { database } = this.drivers.services.store;
    return isDeepStrictEqual(await holdersAhead(database, runId), holders) ? 'atRest' : 'moving';
  }
}
