import { type Json, ReweaveError } from '@reweave/engine';
import type { Store } from '../store/index.ts';
import { inParts } from '../store/statements.ts';
import { type DeadLetterFilter, deadLetterWhere } from './entries.ts';
import type { Letter } from './plan.ts';
import { repeatedLetters } from './repeats.ts';

const DEFAULT_PER_SECOND = 10;
const RATES = { least: 0.001, most: 1000 };
const MOST_LETTERS = 100_000;

export const LETTER_COLUMNS = {
  id: true,
  runId: true,
  workflow: true,
  category: true,
  retryable: true,
  recovered: true,
  dismissedAt: true,
} as const;

export interface ReplayRequest {
  ids?: readonly string[] | null;
  /** With no `ids`, it takes only the letters that a replay can recover, and the latest for each piece of work. */
  filter?: DeadLetterFilter | null;
  /** 10 if absent. */
  perSecond?: number | null;
  /** Stands in for each run's input. */
  input?: Json;
  /** The `plan` of its preview. Then only what that showed is done, or the request is refused with `CONFLICT`. */
  plan?: string | null;
  by?: string;
}

export function rateOf({ perSecond }: ReplayRequest): number {
  const rate = perSecond ?? DEFAULT_PER_SECOND;
  if (rate >= RATES.least && rate <= RATES.most) return rate;
  throw new ReweaveError('BAD_USER_INPUT', `perSecond is ${rate}, and must be from ${RATES.least} to ${RATES.most}.`);
}

function checkCount(count: number): void {
  if (count <= MOST_LETTERS) return;
  throw new ReweaveError(
    'LIMIT_EXCEEDED',
    `One replay takes up to ${MOST_LETTERS} dead letters. Narrow the selection.`,
  );
}

export async function checkKnown({ db }: Store, ids: string[]): Promise<void> {
  for (const part of inParts(ids)) {
    const rows = await db.deadLetter.findMany({ where: { id: { in: part } }, select: { id: true } });
    const known = new Set(rows.map(({ id }) => id));
    const unknown = part.find((wanted) => !known.has(wanted));
    if (unknown !== undefined) throw new ReweaveError('NOT_FOUND', `There is no dead letter ${unknown}.`);
  }
}

async function named(store: Store, ids: string[], filter: ReplayRequest['filter']): Promise<Letter[]> {
  checkCount(ids.length);
  await checkKnown(store, ids);
  const letters: Letter[] = [];
  for (const part of inParts(ids)) {
    const where = { ...(filter && deadLetterWhere(filter)), id: { in: part } };
    letters.push(...(await store.db.deadLetter.findMany({ where, select: LETTER_COLUMNS, orderBy: { id: 'asc' } })));
  }
  return letters;
}

/** In the order in which they are replayed. */
export async function selectLetters(store: Store, { ids, filter }: ReplayRequest): Promise<Letter[]> {
  if (ids) return named(store, [...new Set(ids)].sort(), filter);
  if (!filter)
    throw new ReweaveError('BAD_USER_INPUT', 'Give `ids` or a `filter`. An empty filter takes every dead letter.');
  const where = { AND: [deadLetterWhere(filter), { retryable: true, recovered: false, dismissedAt: null }] };
  checkCount(await store.db.deadLetter.count({ where }));
  const repeated = await repeatedLetters(store, where);
  const letters = await store.db.deadLetter.findMany({
    where,
    select: LETTER_COLUMNS,
    orderBy: [{ at: 'asc' }, { id: 'asc' }],
  });
  return letters.filter(({ id }) => !repeated.has(id));
}
