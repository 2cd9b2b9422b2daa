import {
  isJsonObject,
  type Json,
  type JsonObject,
  mapValues,
  parseJson,
  ReweaveError,
  stringifyJson,
} from '@reweave/engine';
import type { FieldPath } from '../files/problems.ts';
import { formatSize } from '../files/units.ts';
import { messageOf } from '../files/wording.ts';
import type { Limits } from '../settings/settings.ts';
import { asLarge, knownLarge, parseShared } from './large-value.ts';

const LONGEST_NAMED = 80;

export type ValueLimits = Pick<Limits, 'valueBytes' | 'nesting'>;

/** `what` starts the sentence, as in "The output". */
export function tooLarge(what: string, { valueBytes }: ValueLimits): ReweaveError {
  const message = `${what} is over the limit of ${formatSize(valueBytes)} (the setting limits.valueBytes).`;
  return new ReweaveError('LIMIT_EXCEEDED', message);
}

export function checkNesting(value: unknown, what: string, { nesting }: ValueLimits): void {
  if (!isDeeper(value, nesting)) return;
  const message = `${what} is nested more than ${nesting} levels deep (the setting limits.nesting), or holds itself.`;
  throw new ReweaveError('LIMIT_EXCEEDED', message);
}

function isDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null || ('toJSON' in value && typeof value.toJSON === 'function'))
    return false;
  return (
    levels === 0 || (Array.isArray(value) ? value : Object.values(value)).some((item) => isDeeper(item, levels - 1))
  );
}

/** The value as JSON keeps it, within the limits. It shares nothing with a user's value, and must never be changed. */
export function toJson(value: unknown, what: string, limits: ValueLimits): Json {
  checkNesting(value, what, limits);
  if (typeof value === 'string') {
    if (Buffer.byteLength(value) > limits.valueBytes) throw tooLarge(what, limits);
    return asLarge(value)?.value ?? value;
  }
  const known = knownLarge(value);
  if (known && known.bytes > limits.valueBytes) throw tooLarge(what, limits);
  if (known) return value as Json;
  let text: string;
  try {
    text = stringifyJson(value);
  } catch (error) {
    throw new ReweaveError('BAD_USER_INPUT', `${what} cannot be written as JSON: ${messageOf(error)}.`);
  }
  if (Buffer.byteLength(text) > limits.valueBytes) throw tooLarge(what, limits);
  return parseShared(text);
}

export function tryParseJson(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** An assignment, except that the key `__proto__` is like any other. */
export function define(mapping: Record<string, unknown>, key: string | number, value: unknown): void {
  if (key !== '__proto__') mapping[key] = value;
  else Object.defineProperty(mapping, key, { value, enumerable: true, writable: true, configurable: true });
}

/** A copy with every scalar and key passed through the functions. */
export function mapJson(value: Json, scalar: (value: Json) => Json, key = (name: string): string => name): Json {
  if (Array.isArray(value)) return value.map((item) => mapJson(item, scalar, key));
  if (!isJsonObject(value)) return scalar(value);
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [key(name), mapJson(item, scalar, key)]));
}

/** A copy for users' own code, which is given a long integer as text: `JSON.stringify` would throw on a bigint. */
export function plainCopy<T>(value: T): T {
  if (typeof value !== 'object' || value === null) return typeof value === 'bigint' ? (String(value) as T) : value;
  return (Array.isArray(value) ? value.map(plainCopy) : mapValues(value as JsonObject, plainCopy)) as T;
}

/** Calls `visit` with each string in a value, and the path to it, which holds only during that call. */
export function eachText(
  value: unknown,
  visit: (text: string, path: FieldPath) => void,
  path: PropertyKey[] = [],
): void {
  if (typeof value === 'string') visit(value, path);
  else if (typeof value === 'object' && value !== null) {
    for (const [key, item] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      if (typeof item !== 'string' && typeof item !== 'object') continue;
      path.push(key);
      eachText(item, visit, path);
      path.pop();
    }
  }
}

/** How a value is written inside text. */
export function asText(value: unknown): string {
  if (value === null || value === undefined) return '';
  return typeof value === 'object' ? stringifyJson(value) : String(value);
}

/** A value as a message names it. It is never cut short, since a part of a secret would not be redacted. */
export function nameOf(value: unknown): string {
  const text = stringifyJson(value);
  if (text.length <= LONGEST_NAMED) return text;
  return typeof value === 'string' ? 'a long text' : Array.isArray(value) ? 'a list' : 'a mapping';
}

/** Without its `undefined` properties, so that it equals itself after a round trip through JSON. */
export function withoutAbsent<T extends object>(value: T): T {
  const present: Partial<T> = {};
  for (const key in value) if (value[key] !== undefined) present[key] = value[key];
  return present as T;
}
