import { stringify } from 'lossless-json';

/** A `bigint` is a whole number that a double would round, such as a 64-bit id. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

const MAY_HOLD_LONG_INTEGER = /(?:^|[\s:,[-])\d{16}/;
const ESCAPE_QUOTE_OR_NUMBER = /\\.|"|-?\d[\d.eE+-]*/g;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The value of a number as JSON writes it. */
export function parseNumber(token: string): number | bigint {
  const whole = token.replace(/\.0+$/, '');
  return /^-?\d{16,}$/.test(whole) && String(Number(whole)) !== whole ? BigInt(whole) : Number(token);
}

/** If not, `JSON.parse` loses no digit of this text. */
export function mayHoldLongInteger(text: string): boolean {
  return MAY_HOLD_LONG_INTEGER.test(text);
}

/** `JSON.parse` with no digit lost. Every text that may hold a user's value is read with this. */
export function parseJson<T = Json>(text: string): T {
  const rounded = JSON.parse(text);
  if (!mayHoldLongInteger(text)) return rounded;
  let inString = false;
  const quoted = text.replace(ESCAPE_QUOTE_OR_NUMBER, (token) => {
    if (token === '"') inString = !inString;
    return !inString && token.length > 15 && typeof parseNumber(token) === 'bigint' ? `"${token}"` : token;
  });
  return quoted.length === text.length ? rounded : (withDigits(rounded, JSON.parse(quoted)) as T);
}

/** The two have one shape. Where the first has a number and the second text, that text is the number's digits. */
function withDigits(rounded: Json, quoted: Json): Json {
  if (typeof rounded === 'number' && typeof quoted === 'string') return parseNumber(quoted);
  if (typeof rounded !== 'object' || rounded === null) return rounded;
  const [holder, digits] = [rounded as JsonObject, quoted as JsonObject];
  for (const key of Object.keys(holder)) holder[key] = withDigits(holder[key] as Json, digits[key] as Json);
  return holder;
}

/** `JSON.stringify` with no digit lost. A value that JSON cannot hold is written as `null`. */
export function stringifyJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, null, indent) ?? 'null';
  } catch (error) {
    // The built-in is many times faster, and throws on meeting a bigint.
    if (!/BigInt/.test(String(error))) throw error;
    return stringify(value, undefined, indent) ?? 'null';
  }
}

/** A shallow copy. It has each key before that is assigned, so one named `__proto__` stays a key. */
export function mapValues(object: JsonObject, map: (item: Json) => Json): JsonObject {
  const copy = { ...object };
  for (const key in copy) {
    const item = copy[key] as Json;
    const mapped = map(item);
    if (mapped !== item) copy[key] = mapped;
  }
  return copy;
}

export function holdsLongInteger(value: Json): boolean {
  if (typeof value !== 'object' || value === null) return typeof value === 'bigint';
  return Object.values(value).some(holdsLongInteger);
}
