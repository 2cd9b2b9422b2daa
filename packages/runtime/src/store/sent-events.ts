// Events in the store. No wake-up is lost, because each side writes before it reads what the other writes: a sender
// commits the event and then wakes the listeners, and a run commits its listener and then looks for events.
import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Json, listenerKey, parseJson, stringifyJson } from '@reweave/engine';
import { sha256 } from './chain.ts';
import type { Sql } from './database.ts';
import type * as Row from './generated/sqlite/browser.ts';
import { placeholders } from './statements.ts';
import type { Store } from './store.ts';
import { RUNS_WOKEN, wakeRuns } from './wake-runs.ts';

const ROWS_A_BATCH = 400;
/** How far this clock may be behind the one by which a run started. */
const CLOCK_ERROR_MS = 60_000;
/** Orders the events of one millisecond. */
const TICK_MS = 0.001;

const LATEST = `SELECT (SELECT max("startedAt") FROM "Run" WHERE "startedAt" <= $1) AS "run",
  (SELECT max("at") FROM "SentEvent" WHERE "at" <= $1) AS "event"`;
const INSERT = `INSERT INTO "SentEvent" ("id", "topic", "nameTopic", "data", "at", "workflows", "delivered")
  VALUES ($1, $2, $3, $4, $5, $6, FALSE) ON CONFLICT DO NOTHING RETURNING "id"`;
const TAKE_LISTENERS = `DELETE FROM "Listener" WHERE "topic" = $1 AND "runId" IN
  (SELECT "runId" FROM "Listener" WHERE "topic" = $1 AND "runId" > $2 ORDER BY "runId" LIMIT ${ROWS_A_BATCH}) RETURNING "runId"`;

export interface NewEvent {
  name: string;
  key?: string;
  /** In its stored form. */
  data: Json;
  idempotencyKey?: string;
  workflows?: readonly string[];
}

export type EventHead = Pick<Row.SentEvent, 'id' | 'topic' | 'nameTopic'>;
type EventStore = Pick<Store, 'database' | 'changes'>;

/** Takes true values. It is a digest, as a key may be long or hold a secret. */
export function topicOf(name: string, key?: string): string {
  return sha256(listenerKey(name, key));
}

async function wakeListeners({ database, changes }: EventStore, topic: string, now: number): Promise<void> {
  changes.publish({ topic: 'event', id: topic });
  // A woken run may listen again at once, so the rows are walked in order, and only once.
  for (let after: string | undefined = ''; after !== undefined; ) {
    const from: string = after;
    const { runIds, isAnyDue } = await database.writing(async (sql) => {
      const ids = (await sql.query<{ runId: string }>(TAKE_LISTENERS, topic, from)).map(({ runId }) => runId);
      return { runIds: ids, isAnyDue: await wakeRuns(sql, ids, now) };
    });
    if (isAnyDue) changes.publish(RUNS_WOKEN);
    after = runIds.sort().at(-1);
    if (runIds.length === ROWS_A_BATCH) await nextTurn();
  }
}

async function deliver(store: EventStore, { id, topic, nameTopic }: EventHead, now: number): Promise<void> {
  for (const each of new Set([topic, nameTopic])) await wakeListeners(store, each, now);
  await store.database.query('UPDATE "SentEvent" SET "delivered" = TRUE WHERE "id" = $1', id);
}

/** Stores the event and wakes the runs that wait for it. If its idempotency key has been used, it gives that event. */
export async function storeEvent(
  store: EventStore,
  { name, key, data, idempotencyKey, workflows }: NewEvent,
  now: number,
): Promise<Row.SentEvent | undefined> {
  const { database } = store;
  // A sender that is limited to some workflows can neither use up another's idempotency key nor learn of it.
  const id =
    idempotencyKey === undefined ? randomUUID() : sha256(stringifyJson([name, idempotencyKey, ...(workflows ?? [])]));
  const takers = workflows?.map((workflow) => sha256(workflow)).join(' ') ?? null;
  const [topic, nameTopic] = [topicOf(name, key), topicOf(name)];
  const [latest] = await database.query<Record<'run' | 'event', number | null>>(LATEST, now + CLOCK_ERROR_MS);
  const at = Math.max(now, latest?.run ?? 0, (latest?.event ?? 0) + TICK_MS);
  const isNew = (await database.query(INSERT, id, topic, nameTopic, stringifyJson(data), at, takers)).length > 0;
  const [earlier] = isNew ? [] : await database.query<Row.SentEvent>('SELECT * FROM "SentEvent" WHERE "id" = $1', id);
  if (!earlier?.delivered) await deliver(store, earlier ?? { id, topic, nameTopic }, now);
  return earlier;
}

/** Finishes for the senders that died between storing an event and waking its runs. Any number of processes may. */
export async function deliverEvents(store: EventStore, now: number): Promise<void> {
  const undelivered = 'SELECT "id", "topic", "nameTopic" FROM "SentEvent" WHERE "delivered" = FALSE';
  for (const event of await store.database.query<EventHead>(undelivered)) await deliver(store, event, now);
}

/** Has the run woken by the next event of each topic, and gives the oldest that have been sent since that time. */
export async function listenFor(
  sql: Sql,
  runId: string,
  topics: string[],
  { workflow, since, limit }: { workflow: string; since: number; limit: number },
): Promise<(EventHead & { at: number })[]> {
  const [list, next] = [placeholders(topics), `$${topics.length + 1}`];
  const rows = topics.map((_, place) => `($${place + 1}, ${next})`).join(', ');
  await sql.query(`INSERT INTO "Listener" ("topic", "runId") VALUES ${rows} ON CONFLICT DO NOTHING`, ...topics, runId);
  const by = (column: string): string =>
    `SELECT "id", "topic", "nameTopic", "at" FROM "SentEvent" WHERE "${column}" IN (${list}) AND "at" >= ${next}
      AND ("workflows" IS NULL OR "workflows" LIKE $${topics.length + 2})`;
  return sql.query(
    `${by('topic')} UNION ${by('nameTopic')} ORDER BY "at", "id" LIMIT ${limit}`,
    ...topics,
    since,
    `%${sha256(workflow)}%`,
  );
}

export async function dataOfEvent(sql: Sql, id: string): Promise<Json> {
  const [event] = await sql.query<{ data: string }>('SELECT "data" FROM "SentEvent" WHERE "id" = $1', id);
  return event ? parseJson(event.data) : null;
}

/** The stored definition of each workflow that has a run listening for one of the topics. */
export async function listeningWorkflows(sql: Sql, topics: string[]): Promise<string[]> {
  const sources = await sql.query<{ workflow: string }>(
    `SELECT "workflow" FROM "RunSource" WHERE "runId" IN (SELECT max("runId") FROM "Listener"
      JOIN "Run" ON "Run"."id" = "runId" WHERE "topic" IN (${placeholders(topics)}) GROUP BY "Run"."workflow")`,
    ...topics,
  );
  return sources.map(({ workflow }) => workflow);
}

/** Removes the events from before this time, but for those that an unfinished run could still take. */
export async function pruneEvents(sql: Sql, before: number, signal?: AbortSignal): Promise<void> {
  if ((await sql.query('SELECT 1 FROM "SentEvent" WHERE "at" < $1 LIMIT 1', before)).length === 0) return;
  const [oldest] = await sql.query<{ startedAt: number }>(
    'SELECT "startedAt" FROM "Run" WHERE "startedAt" < $1 AND "finishedAt" IS NULL ORDER BY "startedAt" LIMIT 1',
    before,
  );
  const remove = `DELETE FROM "SentEvent" WHERE "id" IN
    (SELECT "id" FROM "SentEvent" WHERE "at" < $1 LIMIT ${ROWS_A_BATCH}) RETURNING "id"`;
  while (!signal?.aborted && (await sql.query(remove, oldest?.startedAt ?? before)).length > 0) await nextTurn();
}
