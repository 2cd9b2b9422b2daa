import { setImmediate as nextTurn } from 'node:timers/promises';
import { type DeadLetterCategory, type FailureMode, ReweaveError } from '@reweave/engine';
import type { Database } from './database.ts';
import type * as Row from './generated/sqlite/browser.ts';
import type { Prisma } from './generated/sqlite/client.ts';
import { inParts, placeholders } from './statements.ts';
import type { Store } from './store.ts';

const FLUSH_PAGE = 500;

export interface DeadLetterFilter {
  runId?: string | null;
  workflow?: string | null;
  /** Its workflow is one of these. */
  workflows?: readonly string[] | null;
  category?: readonly DeadLetterCategory[] | null;
  mode?: readonly FailureMode[] | null;
  fingerprint?: string | null;
  recovered?: boolean | null;
  /** True for only the dismissed entries, which are otherwise left out. */
  dismissed?: boolean | null;
  /** Written at or before this time. */
  until?: number | null;
}

export interface Page {
  /** All of them if absent. */
  limit?: number;
  /** The last entry of the page before. */
  after?: Pick<Row.DeadLetter, 'id' | 'at'>;
}

export type Dismissed = Pick<Row.DeadLetter, 'id' | 'runId' | 'workflow'>;

export function deadLetterWhere(filter?: DeadLetterFilter | null): Prisma.DeadLetterWhereInput {
  return {
    runId: filter?.runId ?? undefined,
    workflow: { equals: filter?.workflow ?? undefined, in: filter?.workflows?.slice() },
    category: filter?.category ? { in: [...filter.category] } : undefined,
    mode: filter?.mode ? { in: [...filter.mode] } : undefined,
    fingerprint: filter?.fingerprint ?? undefined,
    recovered: filter?.recovered ?? undefined,
    at: { lte: filter?.until ?? undefined },
    dismissedAt: filter?.dismissed ? { not: null } : null,
  };
}

export function addLetter({ db }: Store, data: Prisma.DeadLetterCreateInput): Promise<Row.DeadLetter> {
  return db.deadLetter.create({ data });
}

/** Oldest first. */
export function readLetters(
  { db }: Store,
  filter: DeadLetterFilter | undefined,
  { after, limit }: Page,
): Promise<Row.DeadLetter[]> {
  const later = after && { at: { gte: after.at }, OR: [{ at: { gt: after.at } }, { id: { gt: after.id } }] };
  const where = { AND: [deadLetterWhere(filter), later ?? {}] };
  return db.deadLetter.findMany({ where, orderBy: [{ at: 'asc' }, { id: 'asc' }], take: limit });
}

export async function checkLettersExist({ db }: Store, ids: string[]): Promise<void> {
  for (const part of inParts(ids)) {
    const rows = await db.deadLetter.findMany({ where: { id: { in: part } }, select: { id: true } });
    const known = new Set(rows.map(({ id }) => id));
    const unknown = part.find((wanted) => !known.has(wanted));
    if (unknown !== undefined) throw new ReweaveError('NOT_FOUND', `There is no dead letter ${unknown}.`);
  }
}

export async function runsOfLetters({ db }: Store, ids: string[]): Promise<string[]> {
  const runIds = new Set<string>();
  for (const part of inParts(ids))
    for (const { runId } of await db.deadLetter.findMany({ where: { id: { in: part } }, select: { runId: true } }))
      if (runId) runIds.add(runId);
  return [...runIds];
}

/** Gives those that were not dismissed already. */
export function dismissLetters(database: Database, ids: string[], by: string, reason: string): Promise<Dismissed[]> {
  const at = Date.now();
  return database.writing(async (sql) => {
    const done: Dismissed[] = [];
    for (const part of inParts(ids)) {
      const { length } = part;
      const text = `UPDATE "DeadLetter" SET "dismissedAt" = $${length + 1}, "dismissedBy" = $${length + 2}, "dismissReason" = $${length + 3}
        WHERE "id" IN (${placeholders(part)}) AND "dismissedBy" IS NULL RETURNING "id", "runId", "workflow"`;
      done.push(...(await sql.query<Dismissed>(text, ...part, at, by, reason)));
    }
    return done;
  });
}

/** Removes the recovered entries, and gives their number. An unfinished run keeps its own, as part of its checkpoint. */
export async function flushLetters({ database, changes }: Store): Promise<number> {
  const text = `DELETE FROM "DeadLetter" WHERE "id" IN (SELECT "id" FROM "DeadLetter" AS "letter" WHERE "recovered" = true AND "dismissedAt" IS NULL
    AND NOT EXISTS (SELECT 1 FROM "Run" WHERE "id" = "letter"."runId" AND "finishedAt" IS NULL) LIMIT ${FLUSH_PAGE}) RETURNING "id"`;
  for (let flushed = 0; ; await nextTurn()) {
    const removed = await database.query<{ id: string }>(text);
    for (const { id } of removed) changes.publish({ topic: 'deadLetter', id });
    flushed += removed.length;
    if (removed.length < FLUSH_PAGE) return flushed;
  }
}
