import { type Json, ReweaveError } from '@reweave/engine';
import { checkLettersExist, type DeadLetterFilter } from '../store/dead-letters.ts';
import type { Store } from '../store/index.ts';
import { countReplayable, type Letter, lettersById, replayableLetters } from '../store/letters-to-replay.ts';

const DEFAULT_PER_SECOND = 10;
const RATES = { least: 0.001, most: 1000 };
const MOST_LETTERS = 100_000;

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

async function named(store: Store, ids: string[], filter: ReplayRequest['filter']): Promise<Letter[]> {
  checkCount(ids.length);
  await checkLettersExist(store, ids);
  return lettersById(store, ids, filter);
}

/** In the order in which they are replayed. */
export async function selectLetters(store: Store, { ids, filter }: ReplayRequest): Promise<Letter[]> {
  if (ids) return named(store, [...new Set(ids)].sort(), filter);
  if (!filter)
    throw new ReweaveError('BAD_USER_INPUT', 'Give `ids` or a `filter`. An empty filter takes every dead letter.');
  checkCount(await countReplayable(store, filter));
  return replayableLetters(store, filter);
}
