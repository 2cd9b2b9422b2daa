import { parseJson as readJson, stringifyJson as writeJson } from '../../../../packages/engine/src/model/json.ts';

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
