import { isJsonObject, type Json, stringifyJson } from './json.ts';

/** The same value with the keys of every object in order, so that equal values are written alike. */
export function withSortedKeys(value: Json): Json {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.keys(value)
      .sort()
      .map((key) => [key, withSortedKeys(value[key] as Json)]),
  );
}

/** Whether two values are the same as JSON, whatever the order of their keys. */
export function isDeepEqual(a: unknown, b: unknown): boolean {
  return a === b || stringifyJson(withSortedKeys(a as Json)) === stringifyJson(withSortedKeys(b as Json));
}
