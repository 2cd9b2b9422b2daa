import { type Json, type JsonObject, parseNumber, ReweaveError } from '@reweave/engine';
import { z } from 'zod';
import { isMapping, Spelled } from './spelled.ts';
import { parseDuration, parseSize } from './units.ts';
import { quote, suggest } from './wording.ts';

/** The kinds of value in our files. Each takes every ordinary way of typing it, and tells editors its JSON Schema. */
export type Field<T> = z.ZodType<T, unknown>;

const DEEPEST_JSON = 500;

const FLAGS = new Map([
  ...['true', 'yes', 'on'].map((word) => [word, true] as const),
  ...['false', 'no', 'off'].map((word) => [word, false] as const),
]);

/** Not an `Error`: a file may hold very many, and a stack trace for each would cost far more than the file. */
class Refusal {
  readonly message: string;

  constructor(message: string) {
    this.message = message;
  }
}

export function refuse(message: string): never {
  throw new Refusal(message);
}

/** A field that is read by a function, which may `refuse`. */
export function field<T>(jsonSchema: JsonObject, read: (value: unknown) => T): Field<T> {
  return z
    .unknown()
    .transform((value, context) => {
      try {
        return value === undefined ? refuse('This field is required.') : read(value);
      } catch (error) {
        if (!(error instanceof Refusal || error instanceof ReweaveError)) throw error;
        context.addIssue({ code: 'custom', message: error.message });
        return z.NEVER;
      }
    })
    .meta(jsonSchema);
}

export function textOf(value: unknown): string {
  if (value instanceof Spelled) return value.text;
  if (['string', 'number', 'bigint', 'boolean'].includes(typeof value)) return String(value);
  return refuse(
    `Expected text, not ${Array.isArray(value) ? 'a list' : value ? 'a mapping' : 'null'}. Put it in quotes.`,
  );
}

export function flagOf(value: unknown): boolean | undefined {
  return FLAGS.get(textOf(value).trim().toLowerCase());
}

/** What is JSON already is not copied, as it may be most of a large file. */
function jsonOf(value: unknown, depth = 0): Json {
  if (depth > DEEPEST_JSON) refuse('This is nested past the limit.');
  if (value instanceof Spelled) return spelledJson(value);
  if (Array.isArray(value)) {
    let list = value;
    value.forEach((item, index) => {
      const read = jsonOf(item, depth + 1);
      if (read === item) return;
      if (list === value) list = value.slice();
      list[index] = read;
    });
    return list;
  }
  if (isMapping(value)) {
    let mapping = value;
    for (const key of Object.keys(value)) {
      const item = value[key];
      const read = item === undefined ? undefined : jsonOf(item, depth + 1);
      if (read === item && item !== undefined) continue;
      if (mapping === value) mapping = { ...value };
      if (item === undefined) delete mapping[key];
      else mapping[key] = read;
    }
    return mapping as JsonObject;
  }
  if (value === null || typeof value === 'string' || typeof value === 'boolean' || typeof value === 'bigint')
    return value;
  return Number.isFinite(value) ? (value as number) : refuse('This holds a value that JSON cannot. Put it in quotes.');
}

/** What JSON cannot write as a number without loss (`007`, `+49`, a long hash in hex) was meant as text. */
function spelledJson({ value, text }: Spelled): Json {
  if (/^(-?0|\+)\d+$/.test(text)) return text;
  if (/^0x/.test(text) && !Number.isSafeInteger(value)) return text;
  const whole = /^(-?\d+)(\.0*)?$/.exec(text)?.[1];
  return whole ? parseNumber(whole) : jsonOf(value);
}

const TEXT_TYPES = ['string', 'number', 'boolean'];

export const text = field({ type: TEXT_TYPES }, textOf);
export const filledText = field({ type: TEXT_TYPES }, (value) =>
  textOf(value).trim() === '' ? refuse('This may not be empty.') : textOf(value),
);
export const flag = field({ type: 'boolean' }, (value) => flagOf(value) ?? refuse('Expected true or false.'));
export const size = field({ type: ['string', 'integer'] }, (value) => parseSize(textOf(value)));
export const duration = field({ type: 'string' }, (value) => parseDuration(textOf(value)));
export const period = field(
  { type: 'string' },
  (value) => parseDuration(textOf(value)) || refuse('This must be longer than 0.'),
);
export const json = field({}, jsonOf);
export const mapping = field({ type: 'object' }, (value) =>
  isMapping(value) ? value : refuse('Expected a mapping of names to values.'),
);
export const jsonObject = mapping.pipe(json as z.ZodType<JsonObject, Record<string, unknown>>);

export function number(
  bounds: { minimum: number; maximum?: number },
  type: 'number' | 'integer' = 'number',
): Field<number> {
  const { minimum, maximum = Number.MAX_SAFE_INTEGER } = bounds;
  const range = bounds.maximum === undefined ? `of ${minimum} or more` : `from ${minimum} to ${maximum}`;
  return field({ type, ...bounds }, (value) => {
    const typed = textOf(value).trim();
    const amount = typed === '' ? Number.NaN : Number(typed.replace(/(?<=\d)_(?=\d)/g, ''));
    if (amount >= minimum && amount <= maximum && (type === 'number' || Number.isInteger(amount))) return amount;
    return refuse(`Expected a ${type === 'integer' ? 'whole ' : ''}number ${range}, not ${quote(typed)}.`);
  });
}

export const count = number({ minimum: 1 }, 'integer');

/** One of some fixed words, in any letter case and with any separator. */
export function word<const T extends string>(words: readonly T[]): Field<T> {
  const bare = (typed: string): string =>
    typed
      .normalize('NFKC')
      .toLowerCase()
      .replace(/[\s_-]/g, '');
  return field({ enum: [...words] }, (value) => {
    const typed = textOf(value);
    const meant = flagOf(typed) === false ? 'off' : bare(typed);
    return (
      words.find((known) => bare(known) === meant) ?? refuse(`Unknown value ${quote(typed)}.${suggest(typed, words)}`)
    );
  });
}
