import { randomUUID } from 'node:crypto';
import { CHANGE_LIFE_MS, type Change } from '../changes.ts';
import type { Feed } from '../database.ts';
import type { Connection } from './connection.ts';

const POLL_MS = 50;
const PRUNE_EVERY = 256;
/** The oldest rows, if they are old enough. The newest stays, so that an id is never used twice. */
const PRUNE = `DELETE FROM "Change" WHERE "id" < (SELECT min("id") + ${4 * PRUNE_EVERY} FROM "Change")
  AND "id" < $1 AND "at" < $2`;
const LATEST = 'SELECT coalesce(max("id"), 0) AS "id" FROM "Change"';
const SINCE = 'SELECT "changes" FROM "Change" WHERE "id" > $1 AND "id" <= $2 AND "origin" != $3 ORDER BY "id"';

/** SQLite has one writer at a time, so ids appear in order and a cursor misses nothing. */
export class PolledFeed implements Feed {
  readonly #origin = randomUUID().slice(0, 13);
  #cursor = 0;

  constructor(private readonly connection: Connection) {}

  async start(): Promise<void> {
    this.#cursor = await this.connection.use(() => this.#latest());
  }

  /** For the holder of the connection. */
  record(changes: Change[]): void {
    if (changes.length === 0) return;
    const now = Date.now();
    const { lastInsertRowid: id } = this.connection
      .prepare('INSERT INTO "Change" ("origin", "at", "changes") VALUES (?, ?, ?)')
      .run(this.#origin, now, JSON.stringify(changes));
    if (Number(id) % PRUNE_EVERY === 0) this.connection.prepare(PRUNE).run(id, now - CHANGE_LIFE_MS);
  }

  send(changes: Change[]): Promise<void> {
    return this.connection.use(() => this.connection.atomically(() => this.record(changes)));
  }

  listen(deliver: (changes: Change[]) => void): () => void {
    // These reads need not hold the connection, as a change is never left uncommitted between turns.
    this.#poll(false);
    const timer = setInterval(() => deliver(this.#poll(true)), POLL_MS).unref();
    return () => clearInterval(timer);
  }

  #latest(): number {
    return (this.connection.prepare(LATEST).all() as [{ id: number }])[0].id;
  }

  #poll(wanted: boolean): Change[] {
    try {
      const latest = this.#latest();
      const due = wanted && latest > this.#cursor;
      const rows = due ? this.connection.prepare(SINCE).all(this.#cursor, latest, this.#origin) : [];
      this.#cursor = latest;
      return (rows as { changes: string }[]).flatMap(({ changes }) => JSON.parse(changes));
    } catch {
      // The cursor stays, so the next poll makes up for this one.
      return [];
    }
  }
}
