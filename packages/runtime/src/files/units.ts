import { ReweaveError } from '@reweave/engine';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../timers.ts';
import { quote } from './wording.ts';

const MS_PER_UNIT: [RegExp, number][] = [
  [/^(ms|msecs?|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, MINUTE_MS],
  [/^(h|hrs?|hours?)$/, HOUR_MS],
  [/^(d|days?)$/, DAY_MS],
  [/^(w|weeks?)$/, 604_800_000],
];

const BYTES_PER_UNIT: [RegExp, number][] = [
  [/^(b|bytes?)?$/, 1],
  [/^kb$/, 1e3],
  [/^mb$/, 1e6],
  [/^gb$/, 1e9],
  [/^kib$/, 2 ** 10],
  [/^mib$/, 2 ** 20],
  [/^gib$/, 2 ** 30],
];

const TERM = /(\d+(?:\.\d+)?|\.\d+)\s*([a-z]*)\s*/gy;
const LONGEST_QUANTITY = 100;

/** Adds up terms such as `1h 30m`. Gives NaN unless the whole text is made of terms with known units. */
function measure(text: string, units: [RegExp, number][]): number {
  const plain = text.normalize('NFKC').trim().toLowerCase();
  const terms = [...plain.slice(0, LONGEST_QUANTITY).matchAll(TERM)];
  if (plain === '' || terms.map(([term]) => term).join('') !== plain) return Number.NaN;
  if (terms.length > 1 && terms.some(([, , unit]) => unit === '')) return Number.NaN;
  const scale = (unit = ''): number => units.find(([spelling]) => spelling.test(unit))?.[1] ?? Number.NaN;
  return Math.round(terms.reduce((sum, [, amount, unit]) => sum + Number(amount) * scale(unit), 0));
}

/** Milliseconds. A bare number other than 0 is refused, since it could mean seconds as well. */
export function parseDuration(text: string): number {
  const ms = text.trim() === '0' ? 0 : measure(text, MS_PER_UNIT);
  if (Number.isSafeInteger(ms)) return ms;
  throw new ReweaveError(
    'BAD_USER_INPUT',
    `${quote(text)} is not a duration. Write a number and a unit, as in 500ms, 30s, 1.5h or 7d.`,
  );
}

export function parseSize(text: string): number {
  const bytes = measure(text, BYTES_PER_UNIT);
  if (Number.isSafeInteger(bytes) && bytes > 0) return bytes;
  throw new ReweaveError(
    'BAD_USER_INPUT',
    `${quote(text)} is not a size. Write a number and a unit, as in 512KiB or 8MiB.`,
  );
}

export function formatSize(bytes: number): string {
  if (bytes % 2 ** 20 === 0) return `${bytes / 2 ** 20} MiB`;
  return bytes % 2 ** 10 === 0 ? `${bytes / 2 ** 10} KiB` : `${bytes} bytes`;
}
