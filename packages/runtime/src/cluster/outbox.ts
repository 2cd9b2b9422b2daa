import type { Dispatcher } from '@reweave/cluster';
import type { Logger } from 'pino';
import { type Loop, startLoop } from '../loop.ts';
import type { Store } from '../store/index.ts';
import { markSent, type OutboxEntry, stillRuns, unsentRuns } from '../store/postgresql/outbox.ts';
import { deliverEvents } from '../store/sent-events.ts';
import { Outage } from './outage.ts';

const SWEEP_MS = 1000;
/** Whoever stored a run has this long to send it, before any other process does. */
const OVERDUE_MS = 2000;
/** How long a run may stand still before Temporal is asked whether it knows of it. */
const REMIND_MS = 5 * 60_000;
const BATCH_SIZE = 64;

/**
 * Tells Temporal of the runs that need a worker. The outbox is the runs' own rows: a release that sets `wakeAt` clears
 * `sentAt` in the same commit, so a process may die at any point and another sends the run.
 */
export class Outbox {
  readonly #fresh: OutboxEntry[] = [];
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
  add({ id, workflow, wakeAt }: OutboxEntry): void {
    this.#fresh.push({ id, workflow, wakeAt });
    this.#sending.wake();
  }

  /** Makes up for workflows that were terminated, lost, or never there. Gives the ids of the runs that had none. */
  async remind(stillForMs: number, signal?: AbortSignal): Promise<string[]> {
    const { database, tenant } = this.store;
    const still = await stillRuns(database, Date.now() - stillForMs);
    const unknown: string[] = [];
    for (let at = 0; at < still.length && !signal?.aborted; at += BATCH_SIZE) {
      const batch = still.slice(at, at + BATCH_SIZE);
      const started = await Promise.all(
        batch.map(({ id, workflow }) => this.dispatcher.ensure({ tenant, runId: id }, workflow)),
      );
      unknown.push(...batch.filter((_, place) => started[place]).map(({ id }) => id));
      // A workflow that is open may still be owed its signal.
      await markSent(
        database,
        batch.filter(({ wakeAt }, place) => started[place] || wakeAt === null),
      );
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
      const overdue = await unsentRuns(this.store.database, Date.now(), Date.now() - OVERDUE_MS, BATCH_SIZE);
      if ((await this.#send(overdue)) && overdue.length === BATCH_SIZE) this.#sweepAt = 0;
    }
    return this.#fresh.length > 0 ? 0 : Math.max(0, this.#sweepAt - performance.now());
  }

  /** Resolves with whether Temporal took them all. Those that it did not are left for a sweep. */
  async #send(entries: OutboxEntry[]): Promise<boolean> {
    if (entries.length === 0) return true;
    const calls = entries.map(({ id, workflow }) =>
      this.dispatcher.wake({ tenant: this.store.tenant, runId: id }, workflow),
    );
    const results = await Promise.allSettled(calls);
    await markSent(
      this.store.database,
      entries.filter((_, place) => results[place]?.status === 'fulfilled'),
    );
    return this.#outage.watch(Promise.all(calls));
  }
}
