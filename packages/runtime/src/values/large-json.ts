// The JSON of a small record that holds large values, without writing those again.
import { hash } from 'node:crypto';
import { isJsonObject, lazyFieldsOf, stringifyJson } from '@reweave/engine';
import { knownLarge, type LargeValue, lazyAt } from './large-value.ts';
import { readBlock } from './spooled.js';

/** As deep as `with.rows` or `http.body` lie in their records. */
const LEVELS = 2;

export type JsonPart = string | LargeValue;

function holdsLarge(value: unknown, levels: number): boolean {
  if (knownLarge(value)) return true;
  if (levels === 0 || !isJsonObject(value)) return false;
  if (lazyFieldsOf(value)) return true;
  for (const key in value) if (holdsLarge(value[key], levels - 1)) return true;
  return false;
}

/** Joined, they are its JSON. */
export function jsonParts(value: unknown, levels = LEVELS): JsonPart[] {
  if (!holdsLarge(value, levels)) return [stringifyJson(value)];
  const large = knownLarge(value);
  if (large) return [large];
  const holder = value as Record<string, unknown>;
  const fields = Object.keys(holder)
    .filter((key) => lazyAt(holder, key) || holder[key] !== undefined)
    .flatMap((key, place) => [`${place > 0 ? ',' : ''}${stringifyJson(key)}:`, ...fieldParts(holder, key, levels - 1)]);
  return ['{', ...fields, '}'];
}

export function fieldParts(holder: object, key: string, levels = LEVELS - 1): JsonPart[] {
  const lazy = lazyAt(holder, key);
  return lazy ? [lazy] : jsonParts(holder[key as keyof object], levels);
}

export function bytesOf(parts: JsonPart[]): number {
  let bytes = 0;
  for (const part of parts) bytes += typeof part === 'string' ? Buffer.byteLength(part) : part.bytes;
  return bytes;
}

/** Each is read only when it is wanted. */
export function* chunksOf(parts: JsonPart[]): Generator<Uint8Array> {
  for (const part of parts) {
    if (typeof part === 'string') yield Buffer.from(part);
    else for (const block of part.blocks) yield readBlock(block);
  }
}

/** The whole text, or a start of it that is longer than `length`. */
export function startOf(parts: JsonPart[], length: number): string {
  const decoder = new TextDecoder();
  let text = '';
  for (const chunk of chunksOf(parts)) {
    text += decoder.decode(chunk, { stream: true });
    if (text.length > length) break;
  }
  return text;
}

/** Equal for equal values, if the same parts of them are large. */
export function hashOfParts(parts: JsonPart[]): string {
  return hash('sha256', parts.map((part) => (typeof part === 'string' ? part : part.hash)).join(''));
}
