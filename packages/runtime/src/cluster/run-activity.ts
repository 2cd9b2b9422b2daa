import { sleep } from '../run/clock.ts';
import type { DriverPool } from '../run/driver-pool.ts';
import { findRunPosition, type RunPosition } from '../store/runs.ts';

/** Silence is counted in calls, not by the clock, so that a worker that was itself frozen takes no live owner for dead. */
const CALLS = 6;

/** What a worker does with a run that Temporal has placed on it. */
export class RunActivity {
  readonly #listening = new Set<{ runId: string; unanswered: number }>();

  constructor(
    private readonly drivers: DriverPool,
    private readonly rollCallMs: number,
  ) {
    const { changes } = drivers.services.store;
    changes.subscribe(({ topic, id }) => {
      if (topic === 'rollCall' && drivers.has(id)) changes.publish({ topic: 'present', id });
      if (topic === 'present') for (const call of this.#listening) if (call.runId === id) call.unanswered = 0;
    });
  }

  /** Drives the run until it rests. Resolves with how long until it next needs a worker, or null if only a request can. */
  async drive(runId: string): Promise<number | null> {
    const { drivers } = this;
    while (!drivers.isClosing) {
      const driver = drivers.driverOf(runId);
      if (driver) {
        const ending = await driver.ended;
        if (driver.error) throw driver.error;
        if (ending === 'lost') break;
        continue;
      }
      const { ownerId, wakeAt, updatedAt, ...run } = await this.#find(runId);
      if (drivers.leavesToProgram(runId, run)) return null;
      if (ownerId === null) {
        if (wakeAt === null) return null;
        const delayMs = Math.ceil(wakeAt - drivers.timeFor(updatedAt));
        if (delayMs > 0) return delayMs;
      } else if (ownerId !== drivers.leases.ownerId && !(await this.#fallsSilent(runId, ownerId))) {
        continue;
      }
      if (!drivers.isClosing) await drivers.adopt({ id: runId, ownerId, workflow: run.workflow });
    }
    return 0;
  }

  /**
   * After an outage of its own, Temporal takes every worker for dead. Fencing a live one would abort each run that has
   * an unsafe step in flight, so the owner is called through the database, and left alone for as long as it answers.
   */
  async #fallsSilent(runId: string, ownerId: string): Promise<boolean> {
    const { store, clock } = this.drivers.services;
    const call = { runId, unanswered: 0 };
    this.#listening.add(call);
    try {
      while (call.unanswered < CALLS) {
        call.unanswered += 1;
        store.changes.publish({ topic: 'rollCall', id: runId });
        await sleep(clock, this.rollCallMs / CALLS);
        if (this.drivers.isClosing || (await this.#find(runId)).ownerId !== ownerId) return false;
      }
      return true;
    } finally {
      this.#listening.delete(call);
    }
  }

  /** A run that has been deleted needs nobody. */
  async #find(runId: string): Promise<Omit<RunPosition, 'status' | 'headSeq'>> {
    const run = await findRunPosition(this.drivers.services.store.database, runId);
    return run ?? { ownerId: null, wakeAt: null, updatedAt: 0, workflow: '', hasFunctions: false };
  }
}
