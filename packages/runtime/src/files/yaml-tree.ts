import { CORE_SCHEMA, EVENT_ID, type Event, getScalarValue, SCALAR_STYLE, type ScalarEvent } from 'js-yaml';
import { cutsValue } from './comments.ts';
import { isMapping, Spelled } from './spelled.ts';
import { quote, suggest } from './wording.ts';
import { offsetOf, type Parsed } from './yaml-events.ts';

/** Only a plain space ends a key, so YAML would take this field for text. */
const SWALLOWED_KEY = /^[\p{L}\p{N}_.-]+:[\u00a0\u3000]/u;

export interface TreeRules {
  /** How much, roughly in bytes, aliases may stand for. */
  aliasBytes: number;
  report(offset: number, message: string | (() => string)): void;
}

/**
 * Plain data from a document's events. The library's own conversion stops at the first fault, forgets how numbers were
 * spelled, and counts aliases without weighing them.
 */
export class TreeReader {
  readonly #text: string;
  readonly #events: Event[];
  readonly #rules: TreeRules;
  readonly #anchors = new Map<string, { value: unknown; weight: number }>();
  /** The keys that lead to the value that is being read. */
  readonly #keys: string[] = [];
  /** Where the last scalar ended. */
  #end = 0;
  #next = 0;
  #weight = 0;
  #aliasWeight = 0;

  constructor({ text, events }: Parsed, rules: TreeRules) {
    this.#text = text;
    this.#events = events;
    this.#rules = rules;
  }

  /** The file's one document. An empty one, as after a closing `---`, does not count. */
  readFile(): unknown {
    let value: unknown = null;
    for (; this.#next < this.#events.length; this.#next++) {
      const first = this.#events[++this.#next];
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
    const event = this.#events[this.#next++];
    if (!event || !('anchorStart' in event)) return null;
    const anchor = event.anchorStart < 0 ? undefined : this.#text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) return this.#expand(event, anchor ?? '');
    const tag = event.tagStart < 0 ? undefined : this.#text.slice(event.tagStart, event.tagEnd);
    if (tag !== undefined && tag !== '!!str')
      this.#rules.report(
        event.tagStart,
        `Tags such as ${quote(tag)} are not read. Text that starts with ! needs quotes.`,
      );

    const before = this.#weight;
    this.#weight += 2;
    let value: unknown;
    if (event.type === EVENT_ID.SCALAR) value = this.#readScalar(event);
    else value = event.type === EVENT_ID.MAPPING ? this.#readMapping() : this.#readList();
    if (anchor !== undefined) this.#anchors.set(anchor, { value, weight: this.#weight - before });
    return value;
  }

  /** Steps past the end of a collection, if that is what comes next. */
  #ends(): boolean {
    const ends = this.#events[this.#next]?.type === EVENT_ID.POP;
    if (ends) this.#next++;
    return ends;
  }

  #readScalar(event: ScalarEvent): unknown {
    const source = getScalarValue(this.#text, event);
    this.#weight += source.length;
    this.#end = Math.max(this.#end, event.valueEnd);
    if (event.style !== SCALAR_STYLE.PLAIN || event.tagStart >= 0) return source;
    if (SWALLOWED_KEY.test(source))
      this.#rules.report(
        offsetOf(event),
        `${quote(source)} has a no-break or wide space after its colon. Type a plain space, or put the text in quotes.`,
      );
    const { value } = CORE_SCHEMA.resolveImplicitScalarTag(source);
    const hasSpelling = typeof value === 'number' || typeof value === 'boolean';
    if (!hasSpelling && cutsValue(this.#text, this.#end, source, this.#keys))
      this.#rules.report(
        this.#end,
        'YAML takes " #" for the start of a comment, and would cut this value there. Put the value in quotes, or the comment on a line of its own.',
      );
    return hasSpelling && String(value) !== source ? new Spelled(value, source) : value;
  }

  #readList(): unknown[] {
    const items: unknown[] = [];
    while (!this.#ends()) items.push(this.#read());
    return items;
  }

  #readMapping(): unknown {
    const own = new Map<string, unknown>();
    const merged: unknown[] = [];
    while (!this.#ends()) {
      const key = this.#events[this.#next];
      const name = key?.type === EVENT_ID.SCALAR ? getScalarValue(this.#text, key) : undefined;
      this.#read();
      this.#keys.push(name ?? '');
      const value = this.#read();
      this.#keys.pop();
      if (name === undefined) this.#refuse(key, 'A key must be text. If this is a template, put it in quotes.');
      else if (name === '<<' && [value].flat().every(isMapping)) merged.push(value);
      else if (own.has(name)) this.#refuse(key, `${quote(name)} is defined twice. Rename or remove one.`);
      else own.set(name, value);
    }
    for (const [name, value] of merged.flat().flatMap((source) => Object.entries(source as object))) {
      if (!own.has(name)) own.set(name, value);
    }
    return Object.fromEntries(own);
  }

  #expand(event: Event, name: string): unknown {
    const anchor = this.#anchors.get(name);
    if (!anchor) {
      const hint = (): string => suggest(name, this.#anchors.keys()) || ' Text that starts with * needs quotes.';
      return this.#refuse(event, () => `The alias ${quote(`*${name}`)} has no anchor before it.${hint()}`);
    }
    if (this.#aliasWeight > this.#rules.aliasBytes) return null;
    this.#weight += anchor.weight;
    this.#aliasWeight += anchor.weight;
    if (this.#aliasWeight <= this.#rules.aliasBytes) return anchor.value;
    return this.#refuse(event, 'With its aliases expanded, the file is over the limit on its size.');
  }

  #refuse(event: Event | undefined, message: string | (() => string)): null {
    this.#rules.report(offsetOf(event), message);
    return null;
  }
}
