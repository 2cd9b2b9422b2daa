// A thread is sent a value that recurs only once. Of a large value it is told only where to read it, so a call that waits,
// or never looks, costs no memory.
import { readText } from '../../values/spooled.js';

/** @import { CallMessage, Kept, Spooled } from './messages.ts' */

/** Of JSON. */
const MOST_PARSED_BYTES = 12 * 2 ** 20;
const IDLE_MS = 10_000;

/** @type {unknown[]} */
const kept = [];
/**
 * By hash, the least recently used first.
 * @type {Map<string, { value: unknown, bytes: number }>}
 */
const parsed = new Map();
/** @type {NodeJS.Timeout | undefined} */
let idle;

/** @param {Kept} source */
function keep({ place, value }) {
  if (value !== undefined) kept[place] = value;
  return kept[place];
}

/** @param {Spooled} source */
function read({ hash, bytes, blocks }) {
  const known = parsed.get(hash);
  parsed.delete(hash);
  let total = bytes;
  for (const [other, entry] of [...parsed].reverse()) {
    total += entry.bytes;
    if (total > MOST_PARSED_BYTES) parsed.delete(other);
  }
  const entry = known ?? { value: JSON.parse(readText(blocks)), bytes };
  parsed.set(hash, entry);
  idle = idle?.refresh() ?? setTimeout(() => parsed.clear(), IDLE_MS).unref();
  return entry.value;
}

/**
 * Completes the call's context.
 * @param {CallMessage} call
 */
export function placeFields({ context, apart }) {
  for (const { holder, key, source } of apart) {
    const fields = Object(holder ? context[holder] : context);
    if ('place' in source) fields[key] = keep(source);
    else Object.defineProperty(fields, key, { get: () => read(source) });
  }
}
