import type { Prisma, Store } from '../store/index.ts';
import { inParts } from '../store/statements.ts';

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
