import { scryptSync } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { isJsonObject, type Json, lazyFieldsOf, parseNumber, ReweaveError, stringifyJson } from '@reweave/engine';
import type { Settings } from '../settings/settings.ts';
import { boundedCache } from './bounded-cache.ts';
import { mapJson } from './json-values.ts';
import { knownLarge, type LargeValue, lazyAt } from './large-value.ts';
import { inForm } from './secret-forms.ts';

// The stored form of a value. Where it held a secret it holds a reference: the variable, the form in which its value
// appeared, and a check of that value, between two characters that Unicode reserves for a program's own use. The first
// of them is escaped in all other text, so nothing from outside can pass for a reference.

export const MASK = '[redacted]';
export const OPEN = '\ufdd0';
const CLOSE = '\ufdd1';
export const ESCAPED_OPEN = OPEN + CLOSE;
/** Starts a text that stands for a number. */
export const NUMBER = `${OPEN}#${CLOSE}`;

const TOKEN = /\ufdd0(?:([^\ufdd0\ufdd1]+):(\w+\.\d+):([0-9a-f]{4}))?\ufdd1/g;

export type Variables = Pick<Settings, 'env' | 'dotEnv'>;

export interface Reference {
  name: string;
  form: string;
  check: string;
}

export class ChangedSecret extends ReweaveError {
  constructor(name: string) {
    super(
      'CONFLICT',
      `This run's data holds an earlier value of ${name}, which has since been changed or removed, and was never stored. ` +
        'Put that value back, restart Reweave and try again, or finish this work by hand.',
    );
  }
}

const slowHash = boundedCache(1000, (text) => scryptSync(text, 'reweave reference', 2).toString('hex'));

/** Whatever tells that a value has changed also tests a guess at it. So it is slow, and many values share its 16 bits. */
function checkOf(name: string, value: string): string {
  return slowHash(`${name}=${value}`);
}

export function referenceTo(name: string, value: string, form: string): string {
  return `${OPEN}${name}:${form}:${checkOf(name, value)}${CLOSE}`;
}

/** What a reference stands for, if its variable still has that value. */
export function lookUp({ name, form, check }: Reference, { env, dotEnv }: Variables): string | undefined {
  const value = [env[name], dotEnv[name]].find((value) => typeof value === 'string' && checkOf(name, value) === check);
  return value && inForm(value, form);
}

type Test = (text: string) => boolean;

function passes(value: unknown, test: Test, numbers: boolean): boolean {
  if (typeof value === 'string') return test(value);
  if (typeof value === 'number' || typeof value === 'bigint') return numbers && test(String(value));
  if (typeof value !== 'object' || value === null) return false;
  if (Array.isArray(value)) return value.some((item) => passes(item, test, numbers));
  const hasLazy = lazyFieldsOf(value) !== undefined;
  for (const key in value) {
    const large = hasLazy ? lazyAt(value, key) : undefined;
    if (test(key)) return true;
    if (large ? largeHolds(large, test, numbers) : passes(value[key as keyof object], test, numbers)) return true;
  }
  return false;
}

function largeHolds(large: LargeValue, test: Test, numbers = false): boolean {
  return large.answer(test, (value) => passes(value, test, numbers));
}

/** Whether any key, text or number in a value passes the test. It copies nothing, and a test sees a large value once. */
export function holds(value: unknown, test: Test, numbers = false): boolean {
  const large = knownLarge(value);
  return large ? largeHolds(large, test, numbers) : passes(value, test, numbers);
}

export const hasOpen: Test = (text) => text.includes(OPEN);

/** Whether the field is lazy, and its stored form is its true value. It can then be passed on without being read. */
export function isPlainLazy(holder: object, key: string): boolean {
  const large = lazyAt(holder, key);
  return large !== undefined && !largeHolds(large, hasOpen);
}

/** A stored value with its references replaced, by the mask where `replace` gives nothing. The same value if it has none. */
export function resolve<T>(stored: T, replace: (reference: Reference) => string | undefined): T {
  if (!holds(stored, hasOpen)) return stored;
  const text = (written: string): string =>
    written.replace(TOKEN, (_, name, form, check) => (name ? (replace({ name, form, check }) ?? MASK) : OPEN));
  const scalar = (value: Json): Json => {
    if (typeof value !== 'string') return value;
    if (!value.startsWith(NUMBER)) return text(value);
    const digits = text(value.slice(NUMBER.length));
    return digits.includes(MASK) ? MASK : parseNumber(digits);
  };
  return mapJson(stored as Json, scalar, text) as T;
}

/** A stored value as people see it. */
export function shown<T>(stored: T): T {
  return resolve(stored, () => undefined);
}

export function mustLookUp(reference: Reference, variables: Variables): string {
  const text = lookUp(reference, variables);
  if (text === undefined) throw new ChangedSecret(reference.name);
  return text;
}

/** The true value of a stored one. It throws `ChangedSecret` if that cannot be had. */
export function revealed<T>(stored: T, variables: Variables): T {
  return resolve(stored, (reference) => mustLookUp(reference, variables));
}

/** A true value in the stored form with nothing hidden, so that `shown` gives it back whole. */
export function verbatim<T>(value: T): T {
  if (!holds(value, hasOpen)) return value;
  const text = (written: string): string => written.replaceAll(OPEN, ESCAPED_OPEN);
  return mapJson(value as Json, (scalar) => (typeof scalar === 'string' ? text(scalar) : scalar), text) as T;
}

/**
 * A person edits a value as it is shown. Where they left a masked text or key as it was, it keeps what it hid. A mask
 * that they moved or typed around is refused, as it would be sent on in place of the value.
 */
export function keepHidden(edited: Json, original: Json | undefined): Json {
  if (!holds(original, hasOpen)) return edited;
  const kept = restored(edited, original);
  const literal = new Set<string>();
  holds(original, (text) => !literal.add(text));
  if (holds(kept, (text) => text.includes(MASK) && !literal.has(text))) throw strayMask();
  return kept;
}

export function strayMask(): ReweaveError {
  const message = `${MASK} stands for a hidden value. Leave a text that holds it as it was and where it was, or type the value in full.`;
  return new ReweaveError('BAD_USER_INPUT', message);
}

/** Once items have been added or removed, their places say nothing, so one is known only by how it reads. */
function restoredItems(edited: Json[], original: Json[]): Json[] {
  if (edited.length === original.length) return edited.map((item, index) => restored(item, original[index]));
  const byLook = new Map<string, Json | undefined>();
  for (const item of original) {
    const look = stringifyJson(shown(item));
    byLook.set(look, byLook.has(look) && !isDeepStrictEqual(byLook.get(look), item) ? undefined : item);
  }
  return edited.map((item) => byLook.get(stringifyJson(item)) ?? item);
}

function restored(edited: Json, original: Json | undefined): Json {
  if (!holds(original, hasOpen)) return edited;
  if (typeof original === 'string') return edited === shown(original) ? original : edited;
  if (Array.isArray(edited) && Array.isArray(original)) return restoredItems(edited, original);
  if (!isJsonObject(edited) || !isJsonObject(original)) return edited;
  const keys = new Map(Object.keys(original).map((key) => [shown(key), key]));
  return Object.fromEntries(
    Object.entries(edited).map(([typed, item]) => {
      const key = keys.get(typed);
      return key === undefined ? [typed, item] : [key, restored(item, original[key])];
    }),
  );
}
