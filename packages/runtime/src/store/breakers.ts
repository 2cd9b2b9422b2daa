import type { BreakerRef, Circuit } from '@reweave/engine';
import type { Database, Value } from './database.ts';
import { placeholders } from './statements.ts';

// Plain SQL, because every command reads this table as it starts, and Prisma's first query takes about 200 ms.

/** `version` is 0 for a breaker with no row. */
export interface BreakerRow {
  ref: BreakerRef;
  version: number;
  circuit: Circuit;
}

const FIELDS = [
  'state',
  'consecutiveFailures',
  'epoch',
  'changedAt',
  'reason',
  'changedBy',
  'probeAt',
  'probeId',
  'probeExpiresAt',
  'waitUntil',
  'openedBy',
  'lastErrorKind',
  'lastError',
  'lastErrorAt',
] as const satisfies (keyof Circuit)[];

const COLUMNS = ['id', 'scope', 'name', 'version', ...FIELDS].map((column) => `"${column}"`);

const COMPARE_AND_SET = `INSERT INTO "Breaker" (${COLUMNS}) VALUES (${placeholders(COLUMNS)})
  ON CONFLICT ("id") DO UPDATE SET ${COLUMNS.slice(1).map((column) => `${column} = excluded.${column}`)}
  WHERE "Breaker"."version" = excluded."version" - 1 RETURNING "id"`;

type Columns = BreakerRef & { version: number } & Record<(typeof FIELDS)[number], Value>;

function fromColumns({ id, scope, name, version, ...fields }: Columns): BreakerRow {
  const circuit = Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));
  return { ref: { id, scope, name }, version, circuit: circuit as unknown as Circuit };
}

/** PostgreSQL takes no NUL in text, and an action's error may hold one. */
function toColumn(value: Value | undefined): Value {
  return typeof value === 'string' ? value.replaceAll('\0', '') : (value ?? null);
}

export async function readBreakers(database: Database): Promise<BreakerRow[]> {
  return (await database.query<Columns>(`SELECT ${COLUMNS} FROM "Breaker"`)).map(fromColumns);
}

export async function readBreaker(database: Database, id: string): Promise<BreakerRow | undefined> {
  return (await database.query<Columns>(`SELECT ${COLUMNS} FROM "Breaker" WHERE "id" = $1`, id)).map(fromColumns)[0];
}

/**
 * Stores the last of the circuits that a breaker went through since `base`, and each change of state among them.
 * Resolves with nothing, and writes nothing, if another process has written the row since.
 */
export function writeBreaker(database: Database, base: BreakerRow, steps: Circuit[]): Promise<BreakerRow | undefined> {
  const { ref } = base;
  const next = { ref, version: base.version + 1, circuit: steps.at(-1) ?? base.circuit };
  const history = steps.flatMap(({ epoch, state, changedAt, reason, changedBy }, index) => {
    const before = steps[index - 1] ?? base.circuit;
    if (before.epoch === epoch) return [];
    return {
      breakerId: ref.id,
      epoch,
      fromState: before.state,
      toState: state,
      at: changedAt,
      reason: toColumn(reason),
      changedBy: toColumn(changedBy),
    };
  });
  return database.writing(async (sql) => {
    const values = [ref.id, ref.scope, ref.name, next.version, ...FIELDS.map((field) => next.circuit[field])];
    if ((await sql.query(COMPARE_AND_SET, ...values.map(toColumn))).length === 0) return undefined;
    if (history.length > 0) await sql.insert('BreakerChange', history);
    return next;
  });
}

/** Drops old history, and the skill and node breakers that have been quiet for as long. Resolves with their ids. */
export function pruneBreakers(database: Database, before: number): Promise<string[]> {
  return database.writing(async (sql) => {
    await sql.query('DELETE FROM "BreakerChange" WHERE "at" < $1', before);
    const dropped = await sql.query<{ id: string }>(
      `DELETE FROM "Breaker" WHERE "scope" IN ('SKILL', 'NODE') AND "state" != 'OPEN' AND "probeId" IS NULL
        AND "changedAt" < $1 AND COALESCE("lastErrorAt", 0) < $1 RETURNING "id"`,
      before,
    );
    return dropped.map(({ id }) => id);
  });
}
