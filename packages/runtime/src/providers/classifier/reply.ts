import { isJsonObject, type Json, type JsonObject } from '@reweave/engine';
import { tryParseJson } from '../../values/json-values.ts';

/** What a provider sent back. Header names are in lower case. */
export interface ProviderReply {
  status: number;
  headers: Record<string, string>;
  body: string;
}

/** Servers echo the request or the model's output under these keys, and that text must not sway the verdict. */
const ECHOES = new Set(['input', 'flagged_input', 'failed_generation', 'body', 'request', 'messages', 'prompt']);
const DEEPEST = 8;

/** The objects of a body: the one that it is, those in its list, or one for each event of its stream. */
export function documentsOf(body: string): JsonObject[] {
  const whole = tryParseJson(body);
  if (whole !== undefined) return [whole].flat().filter(isJsonObject);
  return body.split(/\r?\n/).flatMap((line) => {
    const [, field, data = ''] = /^(data:|error:|(?=\{))(.*)/.exec(line) ?? [];
    const value = field === undefined ? undefined : tryParseJson(data);
    if (!isJsonObject(value)) return [];
    return [field === 'error:' ? { error: value } : value];
  });
}

/** Every key and plain value in there, outermost first, also inside the JSON text that gateways wrap as a string. */
export function fieldsOf(value: Json | undefined, key = '', depth = 0): [key: string, value: string][] {
  if (value === null || value === undefined || ECHOES.has(key) || depth > DEEPEST) return [];
  const inner = typeof value === 'string' && /^\s*[[{]/.test(value) ? (tryParseJson(value) ?? value) : value;
  if (Array.isArray(inner)) return inner.flatMap((item) => fieldsOf(item, key, depth + 1));
  if (!isJsonObject(inner)) return [[key, String(inner)]];
  return Object.entries(inner)
    .sort(([, a], [, b]) => Number(typeof a === 'object') - Number(typeof b === 'object'))
    .flatMap(([name, item]) => fieldsOf(item, name, depth + 1));
}

/** The value at a path, where a list stands for its first item. */
export function fieldAt(root: Json | undefined, path: string): Json | undefined {
  return path.split('.').reduce<Json | undefined>((value, key) => {
    const holder = Array.isArray(value) ? value[0] : value;
    return isJsonObject(holder) ? holder[key] : undefined;
  }, root);
}
