import { addTraffic, pruneTraffic, type TrafficTally } from '../store/breaker-traffic.ts';
import type { Database } from '../store/database.ts';
import { DAY_MS, MINUTE_MS } from '../timers.ts';

const FLUSH_MS = 1_000;
const KEPT_MS = DAY_MS;

/** Counts attempts by breaker and minute, for charts. They are stored about once a second, so a crash loses that much. */
export class TrafficCounter {
  readonly #database: Database;
  #tallies = new Map<string, TrafficTally>();
  #timer?: NodeJS.Timeout;
  #flushed: Promise<unknown> = Promise.resolve();

  constructor(database: Database) {
    this.#database = database;
  }

  count(breakerId: string, failed: boolean): void {
    const now = Date.now();
    this.#add({ breakerId, minute: now - (now % MINUTE_MS), calls: 1, errors: Number(failed) });
    this.#timer ??= setTimeout(() => this.flush(), FLUSH_MS).unref();
  }

  /** Never rejects: what the store cannot take goes with the next flush. */
  async flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    // In one order, so that two processes cannot deadlock on these rows.
    const tallies = [...this.#tallies].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, tally]) => tally);
    this.#tallies = new Map();
    if (tallies.length > 0) this.#flushed = this.#flushed.then(() => this.#store(tallies));
    await this.#flushed;
  }

  async prune(): Promise<void> {
    await pruneTraffic(this.#database, Date.now() - KEPT_MS);
  }

  #add(tally: TrafficTally): void {
    const key = `${tally.minute} ${tally.breakerId}`;
    const { calls = 0, errors = 0 } = this.#tallies.get(key) ?? {};
    this.#tallies.set(key, { ...tally, calls: calls + tally.calls, errors: errors + tally.errors });
  }

  async #store(tallies: TrafficTally[]): Promise<void> {
    try {
      await addTraffic(this.#database, tallies);
    } catch {
      for (const tally of tallies) this.#add(tally);
    }
  }
}
