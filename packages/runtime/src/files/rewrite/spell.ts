// How a new value is written into a YAML or JSON file.
import { stringifyJson } from '@reweave/engine';
import { isMapping, Spelled } from '../spelled.ts';

const PLAIN = /^[A-Za-z_][\w./-]*$/;
const RESERVED = /^(true|false|null|yes|no|on|off)$/i;

/** In double quotes, which JSON and YAML read alike. YAML allows no control character or line separator there. */
export function quoted(text: string): string {
  const escaped = (sign: string): string => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(text).replace(/[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g, escaped);
}

/** On one line. */
export function inline(value: unknown, isJson: boolean): string {
  if (typeof value === 'string') return !isJson && PLAIN.test(value) && !RESERVED.test(value) ? value : quoted(value);
  if (value instanceof Spelled) return value.text;
  if (Array.isArray(value)) return `[${value.map((item) => inline(item, isJson)).join(', ')}]`;
  if (!isMapping(value)) return stringifyJson(value);
  const entries = Object.entries(value).map(([key, item]) => `${inline(key, isJson)}: ${inline(item, isJson)}`);
  return entries.length > 0 ? `{ ${entries.join(', ')} }` : '{}';
}

/** The lines of one entry of a block mapping. `step` is one level of indentation. */
export function entryLines(key: string, value: unknown, step: string): string[] {
  const entries = isMapping(value) ? Object.entries(value) : [];
  if (entries.length === 0) return [`${inline(key, false)}: ${inline(value, false)}`];
  const inner = entries.flatMap(([name, item]) => entryLines(name, item, step));
  return [`${inline(key, false)}:`, ...inner.map((line) => step + line)];
}
