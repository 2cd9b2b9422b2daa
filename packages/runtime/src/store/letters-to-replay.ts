// The dead letters that a replay takes, and what it then records on them.
import { type DeadLetterFilter, deadLetterWhere } from './dead-letters.ts';
import type * as Row from './generated/sqlite/browser.ts';
import type { Prisma } from './generated/sqlite/client.ts';
import { inParts } from './statements.ts';
import type { Store } from './store.ts';

export type Letter = Pick<
  Row.DeadLetter,
  'id' | 'runId' | 'workflow' | 'category' | 'retryable' | 'recovered' | 'dismissedAt'
>;

const LETTER_COLUMNS = {
  id: true,
  runId: true,
  workflow: true,
  category: true,
  retryable: true,
  recovered: true,
  dismissedAt: true,
} as const;

// It starts from the runs that are replays, which are few. CROSS JOIN keeps SQLite to that order.
const REPEATED = `SELECT "earlier"."id" AS "earlierId", "later"."id" AS "laterId" FROM "Run"
  CROSS JOIN "DeadLetter" AS "later" CROSS JOIN "DeadLetter" AS "earlier"
  WHERE "Run"."replayOf" > '' AND "later"."runId" = "Run"."id" AND "earlier"."runId" = "Run"."replayOf"
    AND "earlier"."fingerprint" || '' = "later"."fingerprint" || '' AND "earlier"."category" != 'COMPENSATION'`;

/**
 * A replay that fails in the same way leaves a second letter for the same work. Of the letters that meet the condition,
 * this gives those that a later one among them repeats, each with its fingerprint.
 */
export async function repeatedLetters(
  { db, database }: Store,
  where: Prisma.DeadLetterWhereInput,
): Promise<Map<string, string>> {
  const pairs = await database.query<{ earlierId: string; laterId: string }>(REPEATED);
  const met = new Map<string, string>();
  for (const part of inParts([...new Set(pairs.flatMap(({ earlierId, laterId }) => [earlierId, laterId]))])) {
    const rows = await db.deadLetter.findMany({
      where: { ...where, id: { in: part } },
      select: { id: true, fingerprint: true },
    });
    for (const { id, fingerprint } of rows) met.set(id, fingerprint);
  }
  const repeated = new Set(pairs.filter(({ laterId }) => met.has(laterId)).map(({ earlierId }) => earlierId));
  return new Map([...met].filter(([id]) => repeated.has(id)));
}

export function findLetter({ db }: Store, id: string): Promise<Letter | null> {
  return db.deadLetter.findUnique({ where: { id }, select: LETTER_COLUMNS });
}

export async function lettersById({ db }: Store, ids: string[], filter?: DeadLetterFilter | null): Promise<Letter[]> {
  const letters: Letter[] = [];
  for (const part of inParts(ids)) {
    const where = { ...(filter && deadLetterWhere(filter)), id: { in: part } };
    letters.push(...(await db.deadLetter.findMany({ where, select: LETTER_COLUMNS, orderBy: { id: 'asc' } })));
  }
  return letters;
}

function replayable(filter: DeadLetterFilter): Prisma.DeadLetterWhereInput {
  return { AND: [deadLetterWhere(filter), { retryable: true, recovered: false, dismissedAt: null }] };
}

export function countReplayable({ db }: Store, filter: DeadLetterFilter): Promise<number> {
  return db.deadLetter.count({ where: replayable(filter) });
}

/** The latest for each piece of work, oldest first. */
export async function replayableLetters(store: Store, filter: DeadLetterFilter): Promise<Letter[]> {
  const where = replayable(filter);
  const repeated = await repeatedLetters(store, where);
  const letters = await store.db.deadLetter.findMany({
    where,
    select: LETTER_COLUMNS,
    orderBy: [{ at: 'asc' }, { id: 'asc' }],
  });
  return letters.filter(({ id }) => !repeated.has(id));
}

/** Names the run that replays the letter, unless that is the letter's own. */
export async function linkReplay({ db, changes }: Store, id: string, runId: string): Promise<void> {
  const linked = await db.deadLetter.updateMany({ where: { id, NOT: { runId } }, data: { replayRunId: runId } });
  if (linked.count > 0) changes.publish({ topic: 'deadLetter', id });
}

function categoryOf(undos: boolean): Prisma.DeadLetterWhereInput['category'] {
  return undos ? 'COMPENSATION' : { not: 'COMPENSATION' };
}

/** Marks the letters of these runs' `undos`, or else their others, which the last of the runs has recovered. */
export async function markRecovered({ db, changes }: Store, runIds: string[], undos: boolean): Promise<void> {
  const letters = await db.deadLetter.updateManyAndReturn({
    where: { runId: { in: runIds }, category: categoryOf(undos), retryable: true, recovered: false },
    data: { recovered: true, replayRunId: undos ? undefined : runIds.at(-1) },
    select: { id: true },
  });
  for (const { id } of letters) changes.publish({ topic: 'deadLetter', id });
}

export function lastUnrecovered({ db }: Store, runId: string, undos: boolean): Promise<Row.DeadLetter | null> {
  const where = { runId, recovered: false, category: categoryOf(undos) };
  return db.deadLetter.findFirst({ where, orderBy: { at: 'desc' } });
}
