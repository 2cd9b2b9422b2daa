import { randomUUID } from 'node:crypto';
import { needsAlert, type TriggerState, UNUSED } from '../triggers/state.ts';
import type { Sql } from './database.ts';
import type { Store } from './store.ts';

export interface StoredTrigger {
  id: string;
  /** 0 if nothing is stored yet. */
  version: number;
  state: TriggerState;
}

type Row = { id: string; version: number; record: string };

const WRITE = `INSERT INTO "Trigger" ("id", "version", "record", "alert") VALUES ($1, $2, $3, $4)
  ON CONFLICT ("id") DO UPDATE SET "version" = excluded."version", "record" = excluded."record",
    "alert" = coalesce(excluded."alert", "Trigger"."alert")
  WHERE "Trigger"."version" + 1 = excluded."version" RETURNING "id"`;

const stored = ({ id, version, record }: Row): StoredTrigger => ({ id, version, state: JSON.parse(record) });

export async function readTriggers(sql: Sql): Promise<Map<string, StoredTrigger>> {
  const rows = await sql.query<Row>('SELECT "id", "version", "record" FROM "Trigger"');
  return new Map(rows.map((row) => [row.id, stored(row)]));
}

export async function readTrigger(sql: Sql, id: string): Promise<StoredTrigger> {
  const [row] = await sql.query<Row>('SELECT "id", "version", "record" FROM "Trigger" WHERE "id" = $1', id);
  return row ? stored(row) : { id, version: 0, state: UNUSED };
}

/** Writes the state, with the alert that it calls for, unless another has written since `known` was read. */
export async function replaceTrigger(
  sql: Sql,
  known: StoredTrigger,
  next: TriggerState,
  now: number,
): Promise<boolean> {
  const alert = needsAlert(next, now) ? JSON.stringify(next.trouble) : null;
  const record = JSON.stringify(alert ? { ...next, alertedAt: now } : next);
  return (await sql.query(WRITE, known.id, known.version + 1, record, alert)).length > 0;
}

/** `change` may be called more than once. If it gives nothing, nothing is written. */
export async function updateTrigger(
  sql: Sql,
  id: string,
  now: number,
  change: (state: TriggerState) => TriggerState | undefined | Promise<TriggerState | undefined>,
): Promise<void> {
  for (;;) {
    const known = await readTrigger(sql, id);
    const next = await change(known.state);
    if (!next || (await replaceTrigger(sql, known, next, now))) return;
  }
}

/** Has every schedule go on from when a server next sees it, with no time made up for. */
export async function forgetMissedTimes(sql: Sql, now: number): Promise<void> {
  for (const id of (await readTriggers(sql)).keys())
    await updateTrigger(sql, id, now, (state) => ({ ...state, cursor: undefined, pending: undefined }));
}

/** Moves each alert into the outbox once, however many processes do this. */
export async function postAlerts(
  { database }: Pick<Store, 'database'>,
  targets: string[],
  noticeOf: (id: string, trouble: NonNullable<TriggerState['trouble']>) => object,
): Promise<void> {
  const take = 'UPDATE "Trigger" SET "alert" = NULL WHERE "id" = $1 AND "alert" = $2 RETURNING "id"';
  const waiting = 'SELECT "id", "alert" FROM "Trigger" WHERE "alert" IS NOT NULL';
  for (const { id, alert } of await database.query<{ id: string; alert: string }>(waiting)) {
    const now = Date.now();
    const row = { notice: JSON.stringify(noticeOf(id, JSON.parse(alert))), createdAt: now, dueAt: now, attempts: 0 };
    await database.writing(async (sql) => {
      if ((await sql.query(take, id, alert)).length === 0) return;
      for (const target of targets) await sql.insert('Notification', [{ ...row, id: randomUUID(), target }]);
    });
  }
}
