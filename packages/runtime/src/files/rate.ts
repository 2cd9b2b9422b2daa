import type { Rate } from '@reweave/engine';
import { field, refuse, textOf } from './fields.ts';
import { parseDuration } from './units.ts';
import { quote } from './wording.ts';

const RATE = /^([1-9]\d{0,2}(?:[,_]\d{3})+|[1-9]\d*)\s*(?:\/|per\b)\s*(\d.*|[a-z]+)$/i;

/** As in `500/m`, `30,000 per minute` or `10/15s`. */
export const rate = field({ type: 'string' }, (value): Rate => {
  const text = textOf(value);
  const [, count, period] = RATE.exec(text.trim()) ?? [];
  const perMs = period && parseDuration(/^\d/.test(period) ? period : `1${period}`);
  if (!count || !perMs)
    return refuse(`${quote(text)} is not a rate. Write a whole number and a time, as in 10/s or 500/m.`);
  return { count: Number(count.replace(/[,_]/g, '')), perMs };
});
