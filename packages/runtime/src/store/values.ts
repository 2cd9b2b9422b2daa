// A large value is stored once for a run. A record that holds one has null in its place, and under `$values` its path and
// its hash, which the record's checksum or chain thus covers. That key is at the top, where no user's text can be.
import { isJsonObject, type Json, parseJson, stringifyJson } from '@reweave/engine';
import { sha256 } from './chain.ts';
import type { Sql } from './database.ts';
import type { Value } from './generated/sqlite/browser.ts';
import { inParts, placeholders } from './statements.ts';

/** In characters of JSON. */
const LARGE = 4096;
/** The keys of events and records under which a user's or a model's value lies. Such values are never changed. */
const VALUES = new Set(['input', 'output', 'candidate', 'rejected', 'item', 'previous', 'prompt', 'arguments']);
const COLLECTIONS = new Set(['needs', 'parts']);
/** What the author wrote stays in its record. */
const DEFINITIONS = new Set(['workflow', 'spec', 'node', 'method', 'mutation', 'mutations', 'repair']);

type Holder = Record<string, unknown>;
type Placed = [path: string[], hash: string];
interface Packed {
  $values?: Placed[];
}

/** Writes one run's records. It remembers what it has met, so a value that many records share is serialised once. */
export class ValuePacker {
  readonly #hashes = new WeakMap<object, string>();
  readonly #given = new Set<string>();
  #rows: Value[] = [];

  constructor(private readonly runId: string) {}

  pack(record: object): string {
    const $values: Placed[] = [];
    const rest = this.#without(record, [], $values);
    return stringifyJson($values.length > 0 ? { ...rest, $values } : record);
  }

  /** The values that have not been taken before. They must be stored with the records that name them. */
  take(): Value[] {
    const rows = this.#rows;
    this.#rows = [];
    return rows;
  }

  /** A copy of only those parts that held a large value. */
  #without(holder: object, path: string[], found: Placed[], isCollection = false): object {
    let copy: Holder | undefined;
    for (const key in holder) {
      const value = (holder as Holder)[key];
      const isObject = typeof value === 'object' && value !== null;
      let kept = value;
      if (isCollection || VALUES.has(key)) {
        const hash = isObject || typeof value === 'string' ? this.#hashOf(value) : undefined;
        if (hash) found.push([[...path, key], hash]);
        if (hash) kept = null;
      } else if (isObject && !DEFINITIONS.has(key)) {
        kept = this.#without(value, [...path, key], found, COLLECTIONS.has(key));
      }
      if (kept === value) continue;
      copy ??= (Array.isArray(holder) ? [...holder] : { ...holder }) as Holder;
      copy[key] = kept;
    }
    return copy ?? holder;
  }

  #hashOf(value: object | string): string | undefined {
    const known = typeof value === 'object' ? this.#hashes.get(value) : undefined;
    if (known || (typeof value === 'string' && value.length < LARGE)) return known;
    const text = stringifyJson(value);
    if (text.length < LARGE) return undefined;
    const hash = sha256(text);
    if (typeof value === 'object') this.#hashes.set(value, hash);
    if (!this.#given.has(hash)) this.#rows.push({ runId: this.runId, hash, text });
    this.#given.add(hash);
    return hash;
  }
}

export async function storeValues(sql: Sql, values: Value[]): Promise<void> {
  const insert = 'INSERT INTO "Value" ("runId", "hash", "text") VALUES ($1, $2, $3) ON CONFLICT DO NOTHING';
  for (const { runId, hash, text } of values) await sql.query(insert, runId, hash, text);
}

/** Reads one run's values. Each is fetched once, and shared by the records that name it. */
export class ValueReader {
  readonly #values = new Map<string, Json>();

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
        holder[path.at(-1) as string] = this.#values.get(hash) ?? null;
      }
      return $values.some(([, hash]) => !this.#values.has(hash));
    });
  }

  async #fetch(hashes: string[]): Promise<void> {
    for (const part of inParts([...new Set(hashes)].filter((hash) => !this.#values.has(hash)))) {
      const select = `SELECT * FROM "Value" WHERE "hash" IN (${placeholders(part)}) AND "runId" = $${part.length + 1}`;
      for (const { hash, text } of await this.sql.query<Value>(select, ...part, this.runId))
        if (sha256(text) === hash) this.#values.set(hash, parseJson(text));
    }
  }
}
