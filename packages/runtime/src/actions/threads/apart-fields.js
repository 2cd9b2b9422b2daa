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

/**
 * The main thread keeps a spool open until the step has ended, and may close it at any time after that.
 * @param {Spooled['blocks']} blocks
 */
function textOf(blocks) {
  try {
    return readText(blocks);
  } catch (cause) {
    throw new Error(
      'A large value of the context cannot be read, most likely because its step has ended. To keep a part of `input` or `needs`, read it before the function returns.',
      { cause },
    );
  }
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
  const entry = known ?? { value: JSON.parse(textOf(blocks)), bytes };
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
