// A long value is stored once for a run. A record that holds one has null in its place, and under `$values` its path and
// its hash, which the record's checksum or chain thus covers. That key is at the top, where no user's text can be.
// The longer values are stored as lists of pieces, so that those which differ a little share the rest.
import {
  isJsonObject,
  type Json,
  lazyFieldsOf,
  parseJson,
  setLazyField,
  shallowCopy,
  stringifyJson,
} from '@reweave/engine';
import { asLarge, isAtLeast, LARGE, LargeValue, lazyAt } from '../values/large-value.ts';
import { sha256 } from './chain.ts';
import type { Sql } from './database.ts';
import type { Value } from './generated/sqlite/browser.ts';
import { piecesOf } from './pieces.ts';
import { inParts, placeholders } from './statements.ts';

/** In characters of JSON. */
const LONG = 4096;
/** Numbers and escapes may make a value's JSON this many times as long as its estimate. */
const MOST_UNDERESTIMATED = 12;
/** Starts the text of a value that is the hashes of its pieces. No JSON starts so. */
const IN_PIECES = '@';
/** The keys of events and records under which a user's or a model's value lies. Such values are never changed. */
const VALUES = new Set(['input', 'output', 'candidate', 'rejected', 'item', 'previous', 'prompt', 'arguments']);
const COLLECTIONS = new Set(['needs', 'parts']);
/** What the author wrote stays in its record. */
const DEFINITIONS = new Set(['workflow', 'spec', 'node', 'method', 'mutation', 'mutations', 'repair']);

/** Says of a record's field whether it is a value, holds some, or is left as it is. `outer` is the path to its holder. */
export type Layout = (key: string, outer: string[]) => 'value' | 'holder' | undefined;

const OF_THE_ENGINE: Layout = (key, outer) => {
  if (VALUES.has(key) || COLLECTIONS.has(outer.at(-1) ?? '')) return 'value';
  return DEFINITIONS.has(key) ? undefined : 'holder';
};

type Holder = Record<string, unknown>;
type Placed = [path: string[], hash: string];
interface Packed {
  $values?: Placed[];
}

/** Writes one run's records. It remembers what it has met, so a value that many records share is serialised once. */
export class ValuePacker {
  readonly #hashes = new WeakMap<object, string>();
  readonly #given = new Set<string>();
  /** By hash. */
  readonly #new = new Map<string, string | LargeValue>();

  constructor(private readonly runId: string) {}

  pack(record: object, layout = OF_THE_ENGINE): string {
    const $values: Placed[] = [];
    const rest = this.#without(record, [], $values, layout);
    return stringifyJson($values.length > 0 ? { ...rest, $values } : record);
  }

  /** The rows that have not been taken before. They must be stored, in order, with the records that name them. */
  take(): Value[] {
    const rows: Value[] = [];
    for (const [hash, value] of this.#new) {
      const text = typeof value === 'string' ? value : value.json;
      const pieces = piecesOf(text);
      if (pieces.length === 1) this.#add(rows, hash, text);
      else this.#add(rows, hash, IN_PIECES + pieces.map((piece) => this.#add(rows, sha256(piece), piece)));
    }
    this.#new.clear();
    return rows;
  }

  /** Stores the values that it has met, less those that the run has already. */
  async store(sql: Sql): Promise<void> {
    const select = 'SELECT 1 FROM "Value" WHERE "runId" = $1 AND "hash" = $2';
    for (const hash of this.#new.keys())
      if ((await sql.query(select, this.runId, hash)).length > 0) this.#new.delete(hash);
    await storeValues(sql, this.take());
  }

  #add(rows: Value[], hash: string, text: string): string {
    if (!this.#given.has(hash)) rows.push({ runId: this.runId, hash, text });
    this.#given.add(hash);
    return hash;
  }

  /** A copy of only those parts that held a long value. */
  #without(holder: object, path: string[], found: Placed[], layout: Layout): object {
    const hasLazy = lazyFieldsOf(holder) !== undefined;
    let copy: Holder | undefined;
    for (const key in holder) {
      const lazy = hasLazy ? lazyAt(holder, key) : undefined;
      const value = lazy ?? (holder as Holder)[key];
      if (typeof value === 'string' ? value.length < LONG : typeof value !== 'object' || value === null) continue;
      const role = lazy ? 'value' : layout(key, path);
      let kept = value;
      if (role === 'value') {
        const hash = lazy ? this.#meet(lazy.hash, lazy) : this.#hashOf(value as object | string);
        if (hash) found.push([[...path, key], hash]);
        if (hash) kept = null;
      } else if (role === 'holder' && typeof value === 'object') {
        kept = this.#without(value as object, [...path, key], found, layout);
      }
      if (kept === value) continue;
      copy ??= (Array.isArray(holder) ? [...holder] : shallowCopy(holder)) as Holder;
      copy[key] = kept;
    }
    return copy ?? holder;
  }

  #hashOf(value: object | string): string | undefined {
    if (!isAtLeast(value, LONG / MOST_UNDERESTIMATED)) return undefined;
    const known = typeof value === 'object' ? this.#hashes.get(value) : undefined;
    if (known) return known;
    const large = asLarge(value);
    if (large) return this.#meet(large.hash, large);
    const text = stringifyJson(value);
    if (text.length < LONG) return undefined;
    const hash = sha256(text);
    if (typeof value === 'object') this.#hashes.set(value, hash);
    return this.#meet(hash, text);
  }

  #meet(hash: string, value: string | LargeValue): string {
    if (!this.#given.has(hash)) this.#new.set(hash, value);
    return hash;
  }
}

export async function storeValues(sql: Sql, values: Value[]): Promise<void> {
  const insert = 'INSERT INTO "Value" ("runId", "hash", "text") VALUES ($1, $2, $3) ON CONFLICT DO NOTHING';
  for (const { runId, hash, text } of values) await sql.query(insert, runId, hash, text);
}

/** Reads one run's values. Each is fetched once, and shared by the records that name it. */
export class ValueReader {
  readonly #values = new Map<string, Json | LargeValue>();

  constructor(
    private readonly sql: Sql,
    private readonly runId: string,
  ) {}

  /** Puts their values back into parsed records, and gives those that name one which is missing or has been edited. */
  async fill<T extends object>(records: T[]): Promise<T[]> {
    const packed = (records as (T & Packed)[]).filter((record) => isJsonObject(record) && record.$values);
    await this.#fetch(packed.flatMap(({ $values = [] }) => $values.map(([, hash]) => hash)));
    return packed.filter((record) => {
      const { $values = [] } = record;
      delete record.$values;
      for (const [path, hash] of $values) {
        const holder = path.slice(0, -1).reduce((outer, key) => outer[key] as Holder, record as Holder);
        const [key, value] = [path.at(-1) as string, this.#values.get(hash) ?? null];
        if (!(value instanceof LargeValue)) holder[key] = value;
        else if (Array.isArray(holder)) holder[key] = value.value;
        else setLazyField(holder, key, value);
      }
      return $values.some(([, hash]) => !this.#values.has(hash));
    });
  }

  async #fetch(hashes: string[]): Promise<void> {
    for (const [hash, stored] of await this.#texts(hashes.filter((hash) => !this.#values.has(hash)))) {
      const text = stored.startsWith(IN_PIECES) ? await this.#joined(stored.slice(1).split(',')) : stored;
      if (text.length < LARGE) {
        if (sha256(text) === hash) this.#values.set(hash, parseJson(text));
      } else {
        const large = LargeValue.of(text);
        if (large.hash === hash) this.#values.set(hash, large);
      }
    }
  }

  async #joined(hashes: string[]): Promise<string> {
    const pieces = await this.#texts(hashes);
    return hashes.map((hash) => pieces.get(hash)).join('');
  }

  async #texts(hashes: string[]): Promise<Map<string, string>> {
    const texts = new Map<string, string>();
    for (const part of inParts([...new Set(hashes)])) {
      const select = `SELECT "hash", "text" FROM "Value" WHERE "hash" IN (${placeholders(part)}) AND "runId" = $${part.length + 1}`;
      for (const { hash, text } of await this.sql.query<Value>(select, ...part, this.runId))
        texts.set(hash, String(text));
    }
    return texts;
  }
}
