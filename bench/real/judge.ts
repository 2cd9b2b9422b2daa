import { isDeepStrictEqual } from 'node:util';
import { KINDS } from './kinds.ts';
import type { Task } from './tasks.ts';
import type { Account } from './world.ts';

/** How a system left a task. */
export type Ending = { answer: unknown } | { gaveUp: string };

export type Verdict = 'right' | 'wrong' | 'gave up';

/** Case, an article, spaces at the ends and the order of a list make no answer wrong. */
function plain(value: unknown): unknown {
  if (typeof value === 'string')
    return value
      .trim()
      .toLowerCase()
      .replace(/^(a|the) /, '');
  if (Array.isArray(value)) return value.map(plain).sort();
  return Object.fromEntries(Object.entries(value ?? {}).map(([field, inner]) => [field, plain(inner)]));
}

/** A booking is judged by what the API holds, whatever the system says of it. */
export function judge({ kind, right }: Task, ending: Ending, { bookings }: Account): Verdict {
  const delivered = KINDS[kind].gate === 'api' ? bookings : 'answer' in ending ? [ending.answer] : [];
  if (delivered.length === 0) return 'gave up';
  return isDeepStrictEqual(delivered.map(plain), [plain(right)]) ? 'right' : 'wrong';
}
