import { parseJson as readJson, stringifyJson as writeJson } from '../../../../packages/engine/src/json.ts';

/** `JSON.parse` and `JSON.stringify` with no digit lost: a whole number that a double would round is a `bigint`. */
export { readJson, writeJson };

export type Parsed = { value: unknown; problem?: undefined } | { value?: undefined; problem: string };

/** Reads what a person typed or pasted. */
export function parseJson(text: string): Parsed {
  try {
    return { value: readJson(text.trim()) };
  } catch (error) {
    return { problem: `This is not JSON yet: ${(error as Error).message}` };
  }
}

export function printJson(value: unknown): string {
  return value === undefined ? '' : writeJson(value, 2);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

const BLANKS = new Map<unknown, unknown>([
  ['number', 0],
  ['integer', 0],
  ['boolean', false],
  ['array', []],
]);

/** A value in the shape that a JSON Schema asks for, for a person to fill in. */
export function skeletonOf(schema: unknown): unknown {
  if (!isRecord(schema)) return '';
  const suggested = schema.default ?? schema.const ?? [schema.examples ?? schema.enum].flat()[0];
  if (suggested !== undefined) return suggested;
  const type = [schema.type].flat()[0];
  if (type !== 'object' && !schema.properties && !schema.required) return BLANKS.get(type) ?? '';
  const properties = new Map(Object.entries(isRecord(schema.properties) ? schema.properties : {}));
  const names = new Set([...properties.keys(), ...(Array.isArray(schema.required) ? schema.required : [])]);
  return Object.fromEntries([...names].map((name) => [name, skeletonOf(properties.get(name))]));
}
