import { CORE_SCHEMA, EVENT_ID, getScalarValue, SCALAR_STYLE, type ScalarEvent } from 'js-yaml';
import { boundedCache } from '../values/bounded-cache.ts';
import { define } from '../values/json-values.ts';
import { cutsValue } from './comments.ts';
import { isMapping, Spelled } from './spelled.ts';
import { quote, suggest } from './wording.ts';
import { type EventInPiece, type Events, lineOfEvent } from './yaml-events.ts';
import type { Piece } from './yaml-pieces.ts';

/** Only a plain space ends a key, so YAML would take this field for text. */
const SWALLOWED_KEY = /^[\p{L}\p{N}_.-]+:[\u00a0\u3000]/u;
/** A scalar up to this long is held once, however often it is written. */
const LONGEST_SHARED = 12;

export interface TreeRules {
  /** How much, roughly in bytes, aliases may stand for. */
  aliasBytes: number;
  report(line: () => number, message: string | (() => string)): void;
}

function resolve(source: string): unknown {
  const { value } = CORE_SCHEMA.resolveImplicitScalarTag(source);
  const hasSpelling = typeof value === 'number' || typeof value === 'boolean';
  return hasSpelling && String(value) !== source ? new Spelled(value, source) : value;
}

/**
 * Plain data from a document's events. The library's own conversion stops at the first fault, forgets how numbers were
 * spelled, and counts aliases without weighing them.
 */
export class TreeReader {
  /** How much, roughly, the aliases so far stand for. */
  aliasBytes = 0;
  readonly #events: Events;
  readonly #rules: TreeRules;
  readonly #anchors = new Map<string, { value: unknown; weight: number }>();
  readonly #shared = boundedCache(65_536, resolve);
  /** The keys that lead to the value that is being read. */
  readonly #keys: string[] = [];
  /** Where the last scalar ended, and in which piece. */
  #end = 0;
  #piece?: Piece;
  #weight = 0;

  constructor(events: Events, rules: TreeRules) {
    this.#events = events;
    this.#rules = rules;
  }

  /** The file's one document. An empty one, as after a closing `---`, does not count. */
  readFile(): unknown {
    let value: unknown = null;
    for (const events = this.#events; events.event; events.step()) {
      events.step();
      const first = events.place;
      const document = this.#read();
      if (value === null) value = document;
      else if (document !== null)
        this.#refuse(
          first,
          'A second YAML document starts here. Remove the --- before it, or move it to its own file.',
        );
    }
    return value;
  }

  #read(): unknown {
    const { event, piece } = this.#events;
    this.#events.step();
    if (!event || !('anchorStart' in event)) return null;
    const anchor = event.anchorStart < 0 ? undefined : piece.text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) return this.#expand({ event, piece }, anchor ?? '');
    const tag = event.tagStart < 0 ? undefined : piece.text.slice(event.tagStart, event.tagEnd);
    if (tag !== undefined && tag !== '!!str')
      this.#refuse(
        { event, piece },
        `Tags such as ${quote(tag)} are not read. Text that starts with ! needs quotes.`,
        event.tagStart,
      );

    const before = this.#weight;
    this.#weight += 2;
    let value: unknown;
    if (event.type === EVENT_ID.SCALAR) value = this.#readScalar(event, piece);
    else value = event.type === EVENT_ID.MAPPING ? this.#readMapping() : this.#readList();
    if (anchor !== undefined) this.#anchors.set(anchor, { value, weight: this.#weight - before });
    return value;
  }

  #readScalar(event: ScalarEvent, piece: Piece): unknown {
    const source = getScalarValue(piece.text, event);
    this.#weight += source.length;
    this.#end = Math.max(piece === this.#piece ? this.#end : piece.start, event.valueEnd);
    this.#piece = piece;
    if (event.style !== SCALAR_STYLE.PLAIN || event.tagStart >= 0) return source;
    const value = source.length <= LONGEST_SHARED ? this.#shared(source) : resolve(source);
    if (typeof value !== 'string' && value !== null) return value;
    if (SWALLOWED_KEY.test(source))
      this.#refuse(
        { event, piece },
        `${quote(source)} has a no-break or wide space after its colon. Type a plain space, or put the text in quotes.`,
      );
    if (cutsValue(piece.text, this.#end, source, this.#keys))
      this.#refuse(
        { event, piece },
        'YAML takes " #" for the start of a comment, and would cut this value there. Put the value in quotes, or the comment on a line of its own.',
        this.#end,
      );
    return value;
  }

  #readList(): unknown[] {
    const items: unknown[] = [];
    while (!this.#events.ends()) items.push(this.#read());
    // A list that has grown has room for sixteen more, which for a short one is most of its size.
    return items.length < 100 ? items.slice() : items;
  }

  #readMapping(): unknown {
    const own: Record<string, unknown> = {};
    const merged: unknown[] = [];
    while (!this.#events.ends()) {
      const { place: key, text: name } = this.#events;
      this.#read();
      this.#keys.push(name ?? '');
      const value = this.#read();
      this.#keys.pop();
      if (name === undefined) this.#refuse(key, 'A key must be text. If this is a template, put it in quotes.');
      else if (name === '<<' && [value].flat().every(isMapping)) merged.push(value);
      else if (Object.hasOwn(own, name)) this.#refuse(key, `${quote(name)} is defined twice. Rename or remove one.`);
      else define(own, name, value);
    }
    for (const source of merged.flat()) {
      for (const [name, value] of Object.entries(source as object))
        if (!Object.hasOwn(own, name)) define(own, name, value);
    }
    return own;
  }

  #expand(place: EventInPiece, name: string): unknown {
    const anchor = this.#anchors.get(name);
    if (!anchor) {
      const hint = (): string => suggest(name, this.#anchors.keys()) || ' Text that starts with * needs quotes.';
      return this.#refuse(place, () => `The alias ${quote(`*${name}`)} has no anchor before it.${hint()}`);
    }
    if (this.aliasBytes > this.#rules.aliasBytes) return null;
    this.#weight += anchor.weight;
    this.aliasBytes += anchor.weight;
    if (this.aliasBytes <= this.#rules.aliasBytes) return anchor.value;
    return this.#refuse(place, 'With its aliases expanded, the file is over the limit on its size.');
  }

  #refuse(place: EventInPiece, message: string | (() => string), offset?: number): null {
    this.#rules.report(() => lineOfEvent(place, offset), message);
    return null;
  }
}
