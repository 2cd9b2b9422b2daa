// A large value as short JSON texts, so that it can be put together again with pauses between them.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { parseJson, stringifyJson } from '@reweave/engine';
import { define } from './json-values.ts';

/** How many values one part holds, roughly. */
const PART_SIZE = 10_000;

type Key = string | number;
type Holder = Record<Key, unknown>;

/** Entries for the collection at `path`. For a list, `keys` is the index of the first. */
type Entries = { path: Key[]; keys: string[] | number; values: unknown[] };
/** A collection whose entries follow. A list has its length. */
type Opening = { path: Key[]; key: Key; length?: number };

/** It stops counting once it is past `most`. */
function sizeOf(value: unknown, most: number): number {
  if (typeof value !== 'object' || value === null) return typeof value === 'string' ? 1 + (value.length >> 6) : 1;
  let size = 1;
  for (const item of Array.isArray(value) ? value : Object.values(value)) {
    size += sizeOf(item, most - size);
    if (size > most) break;
  }
  return size;
}

function* partsIn(holder: object, path: Key[]): Generator<Entries | Opening> {
  const names = Array.isArray(holder)
    ? undefined
    : Object.keys(holder).filter((key) => (holder as Holder)[key] !== undefined);
  const { length } = names ?? (holder as unknown[]);
  let [first, size, values] = [0, 0, [] as unknown[]];
  for (let index = 0; index < length; index++) {
    const key = names?.[index] ?? index;
    const value = (holder as Holder)[key];
    const own = sizeOf(value, PART_SIZE);
    const isLarge = own > PART_SIZE && typeof value === 'object';
    if (!isLarge) values.push(value);
    size += own;
    if (size <= PART_SIZE && index < length - 1) continue;
    yield { path, keys: names?.slice(first, first + values.length) ?? first, values };
    [first, size, values] = [index + 1, 0, []];
    if (!isLarge) continue;
    yield { path, key, length: Array.isArray(value) ? value.length : undefined };
    yield* partsIn(value as object, [...path, key]);
  }
}

export function* toParts(value: unknown): Generator<string> {
  for (const part of partsIn({ value }, [])) yield stringifyJson(part);
}

/** Each part takes a turn of the event loop, and is then dropped from the list. */
export async function fromParts(parts: string[]): Promise<unknown> {
  const root: Holder = {};
  for (let text = parts.shift(); text !== undefined; text = parts.shift()) {
    const part = parseJson<Entries | Opening>(text);
    const holder = part.path.reduce((outer, key) => outer[key] as Holder, root);
    // A list that grew would be copied whole, many times.
    if ('key' in part) define(holder, part.key, part.length === undefined ? {} : new Array(part.length));
    else {
      const { keys, values } = part;
      for (const [index, value] of values.entries())
        define(holder, typeof keys === 'number' ? keys + index : (keys[index] as string), value);
    }
    await nextTurn();
  }
  return root.value;
}
