// The library passes its data and schema through `JSON.stringify`, which takes no `bigint`. So inside the form a long
// integer is its digits behind a mark, as text.
import { isRecord, printJson } from '../../lib/json.ts';

const MARK = '\uFFFF';
const MARKED = /^\uFFFF-?\d+$/;

export function toFormData(value: unknown): unknown {
  if (typeof value === 'bigint') return `${MARK}${value}`;
  if (Array.isArray(value)) return value.map(toFormData);
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, toFormData(inner)]));
}

/** Leaves out blank fields and items, and an inner object whose fields have all been cleared. */
function fromFormData(data: unknown, inner = false): unknown {
  if (typeof data === 'string' && MARKED.test(data)) return BigInt(data.slice(MARK.length));
  if (Array.isArray(data)) return data.map((item) => fromFormData(item, true)).filter((item) => item !== undefined);
  if (!isRecord(data)) return data;
  const fields = Object.entries(data).map(([key, value]) => [key, fromFormData(value, true)]);
  const filled = fields.filter(([, value]) => value !== undefined);
  return inner && fields.length > 0 && filled.length === 0 ? undefined : Object.fromEntries(filled);
}

export function printFormData(data: unknown): string {
  return printJson(fromFormData(data));
}
