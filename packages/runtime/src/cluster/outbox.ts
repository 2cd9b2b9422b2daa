import type { Dispatcher } from '@reweave/cluster';
import type { Logger } from 'pino';
import { type Loop, startLoop } from '../loop.ts';
import type { Store } from '../store/index.ts';
import { deliverEvents } from '../waiting/events.ts';
import { Outage } from './outage.ts';

const SWEEP_MS = 1000;
/** Whoever stored a run has this long to send it, before any other process does. */
const OVERDUE_MS = 2000;
/** How long a run may stand still before Temporal is asked whether it knows of it. */
const REMIND_MS = 5 * 60_000;
const BATCH_SIZE = 64;

interface Entry {
  id: string;
  wakeAt: number | null;
}

const UNSENT = `SELECT "id", "wakeAt" FROM "Run" WHERE "sentAt" IS NULL AND "wakeAt" <= $1 AND ("woken" OR "wakeAt" <= $2)
  ORDER BY "wakeAt" LIMIT ${BATCH_SIZE}`;
// A row that is locked is being claimed or written, and waiting for it could deadlock with a commit.
const MARK = `UPDATE "Run" SET "sentAt" = $1 WHERE "id" IN (
  SELECT "id" FROM "Run" JOIN json_to_recordset($2) AS sent ("id" text, "wakeAt" float8) USING ("id")
  WHERE "Run"."wakeAt" IS NOT DISTINCT FROM sent."wakeAt" FOR UPDATE OF "Run" SKIP LOCKED)`;
const STILL = `SELECT "id", "wakeAt" FROM "Run" WHERE ("ownerId" IS NOT NULL OR "wakeAt" <= $1)
  AND greatest("updatedAt", "sentAt") <= $1`;

/**
 * Tells Temporal of the runs that need a worker. The outbox is the runs' own rows: a release that sets `wakeAt` clears
 * `sentAt` in the same commit, so a process may die at any point and another sends the run.
 */
export class Outbox {
  readonly #fresh: Entry[] = [];
  readonly #outage: Outage;
  readonly #sending: Loop;
  #sweepAt = 0;

  constructor(
    private readonly store: Store,
    private readonly dispatcher: Dispatcher,
    private readonly log: Logger,
  ) {
    this.#outage = new Outage('Temporal', log);
    this.#sending = startLoop('Sending runs to Temporal', log, () => this.#pass());
    store.changes.subscribe(({ topic }) => {
      if (topic !== 'woken') return;
      this.#sweepAt = 0;
      this.#sending.wake();
    });
  }

  /** Sends a run that this process has just stored, without waiting for a sweep. */
  add({ id, wakeAt }: Entry): void {
    this.#fresh.push({ id, wakeAt });
    this.#sending.wake();
  }

  /** Makes up for workflows that were terminated, lost, or never there. Gives the ids of the runs that had none. */
  async remind(stillForMs: number, signal?: AbortSignal): Promise<string[]> {
    const { database, tenant } = this.store;
    const still = await database.query<Entry>(STILL, Date.now() - stillForMs);
    const unknown: string[] = [];
    for (let at = 0; at < still.length && !signal?.aborted; at += BATCH_SIZE) {
      const batch = still.slice(at, at + BATCH_SIZE);
      const started = await Promise.all(batch.map(({ id }) => this.dispatcher.ensure({ tenant, runId: id })));
      unknown.push(...batch.filter((_, place) => started[place]).map(({ id }) => id));
      // A workflow that is open may still be owed its signal.
      await this.#mark(batch.filter(({ wakeAt }, place) => started[place] || wakeAt === null));
    }
    return unknown;
  }

  startReminding(): Loop {
    return startLoop('Reminding Temporal', this.log, async (signal) => {
      if (!(await this.#outage.watch(this.dispatcher.check()))) return SWEEP_MS;
      await this.remind(REMIND_MS, signal);
      return REMIND_MS;
    });
  }

  async close(): Promise<void> {
    await this.#sending.close();
    await this.#send(this.#fresh.splice(0)).catch(() => {});
    await this.dispatcher.close();
  }

  async #pass(): Promise<number> {
    if (!(await this.#send(this.#fresh.splice(0, BATCH_SIZE)))) this.#fresh.length = 0;
    if (performance.now() >= this.#sweepAt) {
      // Set first, as a run that is woken during the sweep calls for another.
      this.#sweepAt = performance.now() + SWEEP_MS;
      await deliverEvents(this.store, Date.now());
      const overdue = await this.store.database.query<Entry>(UNSENT, Date.now(), Date.now() - OVERDUE_MS);
      if ((await this.#send(overdue)) && overdue.length === BATCH_SIZE) this.#sweepAt = 0;
    }
    return this.#fresh.length > 0 ? 0 : Math.max(0, this.#sweepAt - performance.now());
  }

  /** Resolves with whether Temporal took them all. Those that it did not are left for a sweep. */
  async #send(entries: Entry[]): Promise<boolean> {
    if (entries.length === 0) return true;
    const calls = entries.map(({ id }) => this.dispatcher.wake({ tenant: this.store.tenant, runId: id }));
    const results = await Promise.allSettled(calls);
    await this.#mark(entries.filter((_, place) => results[place]?.status === 'fulfilled'));
    return this.#outage.watch(Promise.all(calls));
  }

  async #mark(entries: Entry[]): Promise<void> {
    if (entries.length > 0) await this.store.database.query(MARK, Date.now(), JSON.stringify(entries));
  }
}
