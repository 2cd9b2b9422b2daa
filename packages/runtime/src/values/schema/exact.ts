import { type Json, type JsonObject, stringifyJson, withSortedKeys } from '@reweave/engine';
import type { AnySchemaObject, FuncKeywordDefinition, ValidateFunction } from 'ajv';
import { aligned, compareDecimals, type Decimal, readDecimal } from '../decimal.ts';

/** Where a value lies, as the validator tells its keywords. */
export type DataContext = NonNullable<Parameters<ValidateFunction>[1]>;

const originals = new WeakMap<object, Json>();

/**
 * The validator knows only doubles, so it gets this copy, and the keywords below look up the digits that the copy lost.
 * What holds no long integer is not copied.
 */
export function withDoubles(value: Json): Json {
  if (typeof value === 'bigint') return Math.max(-Number.MAX_VALUE, Math.min(Number(value), Number.MAX_VALUE));
  if (typeof value !== 'object' || value === null) return value;
  let copy: JsonObject | undefined;
  for (const key of Object.keys(value)) {
    const item = (value as JsonObject)[key] as Json;
    const rounded = withDoubles(item);
    if (Object.is(rounded, item)) continue;
    copy ??= (Array.isArray(value) ? [...value] : { ...value }) as JsonObject;
    copy[key] = rounded;
  }
  if (copy) originals.set(copy, value);
  return copy ?? value;
}

function exactOf(value: Json, holder: object | undefined, key: string | number | undefined): Json {
  if (typeof value === 'object' && value !== null) return originals.get(value) ?? value;
  const original = typeof value === 'number' && holder && (originals.get(holder) as JsonObject | undefined);
  return original ? (original[key as string] as Json) : value;
}

/** The same text for equal values, whatever the order of their keys. */
function canonical(value: Json): string {
  return stringifyJson(withSortedKeys(value));
}

function exactKeyword(
  keyword: string,
  type: 'number' | 'array' | undefined,
  complaint: (wanted: string) => string,
  testFor: (wanted: Json) => (value: Json) => boolean,
): FuncKeywordDefinition {
  const wantedIn = (schema: AnySchemaObject): Json => exactOf(schema[keyword], schema, keyword);
  return {
    ...{ keyword, type, errors: false },
    error: { message: ({ parentSchema = {} }) => complaint(stringifyJson(wantedIn(parentSchema))) },
    compile(_, schema) {
      const test = testFor(wantedIn(schema));
      return (value: Json, place?: DataContext) => test(exactOf(value, place?.parentData, place?.parentDataProperty));
    },
  };
}

const decimalOf = (value: Json): Decimal => readDecimal(value) as Decimal;

function bound(keyword: string, sign: string, holds: (order: number) => boolean): FuncKeywordDefinition {
  const orderOf = (a: Json, b: Json): number =>
    typeof a === 'number' && typeof b === 'number' ? a - b : compareDecimals(decimalOf(a), decimalOf(b));
  const complaint = (limit: string): string => `must be ${sign} ${limit}`;
  return exactKeyword(keyword, 'number', complaint, (limit) => (value) => holds(orderOf(value, limit)));
}

function isOneOf(choices: Json): (value: Json) => boolean {
  const allowed = new Set((choices as Json[]).map(canonical));
  return (value) => allowed.has(canonical(value));
}

function isMultiple(value: Json, step: Json): boolean {
  const [units, stepUnits] = aligned(decimalOf(value), decimalOf(step));
  return units % stepUnits === 0n;
}

/** They take the place of the validator's own, which compare doubles. */
export const EXACT_KEYWORDS: FuncKeywordDefinition[] = [
  exactKeyword(
    'const',
    undefined,
    (wanted) => `must be equal to constant: ${wanted}`,
    (wanted) => isOneOf([wanted]),
  ),
  exactKeyword('enum', undefined, (choices) => `must be equal to one of the allowed values: ${choices}`, isOneOf),
  bound('minimum', '>=', (order) => order >= 0),
  bound('maximum', '<=', (order) => order <= 0),
  bound('exclusiveMinimum', '>', (order) => order > 0),
  bound('exclusiveMaximum', '<', (order) => order < 0),
  exactKeyword(
    'multipleOf',
    'number',
    (step) => `must be multiple of ${step}`,
    (step) => (value) => isMultiple(value, step),
  ),
  exactKeyword(
    'uniqueItems',
    'array',
    () => 'must NOT have duplicate items',
    (wanted) => (items) => !wanted || new Set((items as Json[]).map(canonical)).size === (items as Json[]).length,
  ),
];
