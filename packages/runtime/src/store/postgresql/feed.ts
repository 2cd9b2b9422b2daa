import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { CHANGE_LIFE_MS, type Change } from '../changes.ts';
import type { Feed } from '../database.ts';
import { Compound } from './compound.ts';
import { clientConfig, isPooled, type Pool } from './pool.ts';

/** How often it reconnects if need be, and reads in case a notification went astray. */
const CHECK_MS = 1000;
/** How often it reads behind a pooler, which may pass no notifications on. */
const POLL_MS = 50;
const PRUNE_EVERY = 256;

const prune = (before: string): string => `DELETE FROM "Change" WHERE "at" < ${before} AND "id" = ANY (ARRAY(
  SELECT "id" FROM "Change" ORDER BY "id" LIMIT ${4 * PRUNE_EVERY} FOR UPDATE SKIP LOCKED))`;
// Transactions commit out of order, so the cursor is a snapshot: what is new is what the last one could not see.
const SINCE = `SELECT pg_current_snapshot()::text AS "cursor", ARRAY(
  SELECT "changes" FROM "Change" WHERE "id" >= pg_snapshot_xmin($1::pg_snapshot)::text::bigint AND "origin" != $2
    AND NOT pg_visible_in_snapshot("id"::text::xid8, $1::pg_snapshot) ORDER BY "id") AS "rows"`;
// Rows that came in a dump from another server may have ids that this one has yet to give to its own transactions.
const START = `WITH "foreign" AS (DELETE FROM "Change" WHERE "id" >= pg_snapshot_xmax(pg_current_snapshot())::text::bigint)
  SELECT pg_current_snapshot()::text AS "cursor"`;

/** A notification only says that the table is worth reading, so one that is lost loses nothing. */
export class NotifiedFeed implements Feed {
  readonly #origin = randomUUID();
  #cursor = '';
  #recorded = 0;
  #deliver?: (changes: Change[]) => void;
  #client?: pg.Client;
  #timer?: NodeJS.Timeout;
  #reading?: Promise<void>;
  #due = false;
  #isPooled = false;

  constructor(
    private readonly pool: Pool,
    private readonly url: string,
    private readonly channel: string,
  ) {}

  /** It follows the table from here on, listener or none, since `listen` cannot wait for a cursor. */
  async start(): Promise<void> {
    const [row] = await this.pool.query<{ cursor: string }>(START);
    this.#cursor = String(row?.cursor);
    this.#checkEvery(CHECK_MS);
  }

  /** Has the statement record what that query gives: the JSON of some changes, or no row. At most once a transaction. */
  record(statement: Compound, changes: string): void {
    const [origin, at, channel] = [this.#origin, Date.now(), this.channel].map((value) => statement.argument(value));
    statement.add(`INSERT INTO "Change" SELECT pg_current_xact_id()::text::bigint, ${origin}, ${at}, *
      FROM (${changes}) AS "changes" RETURNING pg_notify(${channel}, "origin")`);
    if (this.#recorded++ % PRUNE_EVERY === 0) statement.add(prune(statement.argument(Date.now() - CHANGE_LIFE_MS)));
  }

  async send(changes: Change[]): Promise<void> {
    const statement = new Compound();
    this.record(statement, `SELECT ${statement.argument(JSON.stringify(changes))}::text`);
    await this.pool.query(statement.text(), ...statement.values);
  }

  listen(deliver: (changes: Change[]) => void): () => void {
    this.#deliver = deliver;
    this.#check();
    return () => {
      this.#deliver = undefined;
    };
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    this.#timer = undefined;
    await Promise.all([this.#reading, this.#client?.end()]);
  }

  #checkEvery(delayMs: number): void {
    clearInterval(this.#timer);
    this.#timer = setInterval(() => this.#check(), delayMs).unref();
  }

  #check(): void {
    if (this.#deliver && !this.#client && !this.#isPooled) void this.#connect();
    else this.#wake();
  }

  async #connect(): Promise<void> {
    const client = new pg.Client(clientConfig(this.url));
    const drop = (): void => {
      if (this.#client === client) this.#client = undefined;
      void client.end();
    };
    this.#client = client;
    client.on('error', drop).on('notification', ({ payload }) => {
      if (payload !== this.#origin && this.#deliver) this.#wake();
    });
    const listen = async (): Promise<void> => {
      await client.connect();
      this.#isPooled = await isPooled(client);
      if (!this.#isPooled) return void (await client.query(`LISTEN ${pg.escapeIdentifier(this.channel)}`));
      drop();
      if (this.#timer) this.#checkEvery(POLL_MS);
    };
    await listen().catch(drop);
    this.#wake();
  }

  #wake(): void {
    this.#due = true;
    if (this.#timer) this.#reading ??= this.#read();
  }

  async #read(): Promise<void> {
    while (this.#due && this.#timer) {
      this.#due = false;
      // If this fails the cursor stays, and the next check makes up for it.
      const [found] = await this.pool
        .query<{ cursor: string; rows: string[] }>(SINCE, this.#cursor, this.#origin)
        .catch(() => []);
      if (!found) continue;
      this.#cursor = found.cursor;
      this.#deliver?.(found.rows.flatMap((row) => JSON.parse(row)));
    }
    this.#reading = undefined;
  }
}
