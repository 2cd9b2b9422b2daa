import { parseJson, stringifyJson } from '../../../../packages/engine/src/model/json.ts';

/** `JSON.parse` and `JSON.stringify` with no digit lost: a whole number that a double would round is a `bigint`. */
export { parseJson, stringifyJson };

export type Parsed = { value: unknown; problem?: undefined } | { value?: undefined; problem: string };

/** Reads what a person typed or pasted. */
export function tryParseJson(text: string): Parsed {
  try {
    return { value: parseJson(text.trim()) };
  } catch (error) {
    return { problem: `This is not JSON yet: ${(error as Error).message}` };
  }
}

export function printJson(value: unknown): string {
  return value === undefined ? '' : stringifyJson(value, 2);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
