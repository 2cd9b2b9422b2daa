// A process has one `LargeValue` for each large value, however many runs, steps and records hold it. It is written as JSON
// once, to a spool, and only the most recently used are kept parsed. Values are never changed, so they can be shared.
import { hash } from 'node:crypto';
import { setFlagsFromString } from 'node:v8';
import {
  type Json,
  type LazyValue,
  lazyFieldsOf,
  mayHoldLongInteger,
  parseJson,
  parseNumber,
  setLazyField,
  stringifyJson,
} from '@reweave/engine';
import type { Block } from './spool.ts';
import { Spool } from './spool.ts';
import { readText } from './spooled.js';

/** In characters of JSON. */
export const LARGE = 2 ** 16;
/** Of JSON. Parsed, it may take three times as much. */
const MOST_RECENT_BYTES = 24 * 2 ** 20;
/** Low, as V8's limit is lowered only from its next collection on, and a burst of requests may not wait for another. */
const COLLECT_EARLY_BYTES = 4 * 2 ** 20;
const IDLE_MS = 10_000;
/** One that is needed again and again stays in memory, or runs that take turns would spend their time parsing. */
const MOST_RELOADS = 16;

const byHash = new Map<string, WeakRef<LargeValue>>();
const byObject = new WeakMap<object, LargeValue>();
/** The least recently used first. */
const recent = new Map<Json, LargeValue>();
let recentBytes = 0;
let idle: NodeJS.Timeout | undefined;
let bytesMet = 0;

const collected = new FinalizationRegistry<string>((key) => byHash.get(key)?.deref() || byHash.delete(key));

/** V8 lets garbage grow to three times the live heap, and with large values it gets there in seconds. */
function collectEarlyAfter(bytes: number): void {
  if (bytesMet > COLLECT_EARLY_BYTES) return;
  bytesMet += bytes;
  if (bytesMet > COLLECT_EARLY_BYTES) setFlagsFromString('--heap-growing-percent=30');
}

export class LargeValue implements LazyValue {
  readonly #spool: Spool;
  readonly #answers = new WeakMap<object, boolean>();
  #value?: Json;
  #reloads = 0;
  /** Of its JSON. */
  readonly bytes: number;
  readonly mayHoldLongInteger: boolean;

  private constructor(
    /** The SHA-256 of its JSON. */
    readonly hash: string,
    json: string,
    bytes: Buffer,
  ) {
    this.bytes = bytes.length;
    this.mayHoldLongInteger = mayHoldLongInteger(json);
    this.#spool = new Spool().add(bytes);
  }

  /** `json` is as `stringifyJson` writes it. `parse` is called unless the process has that value in memory. */
  static of(json: string, parse?: () => Json): LargeValue {
    const bytes = Buffer.from(json);
    const key = hash('sha256', bytes);
    let large = byHash.get(key)?.deref();
    if (!large) {
      large = new LargeValue(key, json, bytes);
      byHash.set(key, new WeakRef(large));
      collected.register(large, key);
    }
    collectEarlyAfter(bytes.length);
    if (parse) large.#use(large.#value ?? parse());
    return large;
  }

  get value(): Json {
    if (this.#value === undefined) this.#reloads += 1;
    return this.#use(this.#value ?? parseJson(this.json));
  }

  get json(): string {
    return readText(this.blocks);
  }

  /** Of its JSON. They can be read for as long as this is referred to. */
  get blocks(): Block[] {
    return this.#spool.blocks;
  }

  /** Remembers the answer under `question`. */
  answer(question: object, find: (value: Json) => boolean): boolean {
    if (!this.#answers.has(question)) this.#answers.set(question, find(this.value));
    return this.#answers.get(question) as boolean;
  }

  #use(value: Json): Json {
    this.#value = value;
    if (typeof value === 'object') byObject.set(value as object, this);
    if (!recent.delete(value)) recentBytes += this.bytes;
    LargeValue.#trim(MOST_RECENT_BYTES);
    recent.set(value, this);
    idle = idle?.refresh() ?? setTimeout(LargeValue.#trim, IDLE_MS, 0).unref();
    return value;
  }

  static #trim(mostBytes: number): void {
    for (const [value, large] of recent) {
      if (recentBytes <= mostBytes) return;
      recent.delete(value);
      recentBytes -= large.bytes;
      if (large.#reloads < MOST_RELOADS) large.#value = undefined;
    }
  }
}

/** What is left of `room` after a low estimate of the value's JSON. It stops looking once none is left. */
function roomAfter(value: unknown, room: number): number {
  if (typeof value === 'string') return room - value.length - 2;
  if (typeof value !== 'object' || value === null) return room - 1;
  let left = room - 1;
  if (Array.isArray(value)) {
    for (let at = 0; at < value.length && left > 0; at += 1) left = roomAfter(value[at], left - 1);
    return left;
  }
  if (lazyFieldsOf(value)) return 0;
  for (const key in value) {
    left = roomAfter(value[key as keyof object], left - key.length - 4);
    if (left <= 0) break;
  }
  return left;
}

/** Whether its JSON is sure to have so many characters. Telling takes no longer than writing so many would. */
export function isAtLeast(value: unknown, characters: number): boolean {
  return roomAfter(value, characters) <= 0;
}

/** The `LargeValue` that the process is known to have for it. */
export function knownLarge(value: unknown): LargeValue | undefined {
  if (typeof value === 'string') return value.length + 2 < LARGE / 6 ? undefined : recent.get(value);
  return typeof value === 'object' && value !== null ? byObject.get(value) : undefined;
}

/** Whether its JSON reads back as an equal value. What a template gives may not: `map` leaves `undefined` for a missing field. */
function survivesJson(value: unknown): boolean {
  if (typeof value === 'string' || typeof value === 'boolean' || value === null) return true;
  if (typeof value === 'number') return Number.isFinite(value) && !Object.is(value, -0);
  if (typeof value === 'bigint') return parseNumber(String(value)) === value;
  if (Array.isArray(value)) {
    for (const item of value) if (!survivesJson(item)) return false;
    return true;
  }
  if (typeof value !== 'object' || Object.getPrototypeOf(value) !== Object.prototype) return false;
  for (const key in value) if (!survivesJson(value[key as keyof object])) return false;
  return true;
}

/** Its `LargeValue` if it is large. It must never be changed afterwards. */
export function asLarge(value: unknown): LargeValue | undefined {
  const known = knownLarge(value);
  if (known || !isAtLeast(value, LARGE)) return known;
  const json = stringifyJson(value);
  // Every run that comes to the same JSON is given this value.
  if (!survivesJson(value)) return LargeValue.of(json, () => parseJson(json));
  const large = LargeValue.of(json, () => value as Json);
  if (typeof value === 'object') byObject.set(value as object, large);
  return large;
}

/** The `LargeValue` behind a lazy field. */
export function lazyAt(holder: object, key: string): LargeValue | undefined {
  return lazyFieldsOf(holder)?.get(key) as LargeValue | undefined;
}

/** Makes the field lazy if its value is large, so that the holder does not keep that in memory. */
export function makeLazy(holder: object, key: string): LargeValue | undefined {
  const lazy = lazyAt(holder, key);
  if (lazy) return lazy;
  const large = asLarge(holder[key as keyof object]);
  if (large) setLazyField(holder, key, large);
  return large;
}

/** `parseJson` for a text that `stringifyJson` wrote. The value must never be changed. */
export function parseShared(json: string): Json {
  return json.length < LARGE ? parseJson(json) : LargeValue.of(json, () => parseJson(json)).value;
}
