// Which fields of a request a tool's complaint is about.
import { type Json, stringifyJson } from '../../model/json.ts';
import { causeLineOf } from '../../model/words.ts';
import type { RequestField } from './request.ts';

/** What every refusal says, and the keys of an error body. One that holds a list of texts is a field with its faults. */
const BOILERPLATE =
  /^(HTTP|MCP error) -?\d+:?|^body:$|\b(bad|invalid) request\b|"(errors?|message|msg|details?|title|type|code|status|name|field|path|input|value|data|url|id)"\s*:(?!\s*\[\s*")/gim;
const WORD = /[\p{L}\p{N}_]+/gu;
const IN_A_WORD = /[\p{L}\p{N}_]/u;
const QUOTE = /["'`“”‘’]/;
/** `due date` and `due-date` name `dueDate`. */
const WORDS_IN_A_NAME = 3;
/** A shorter text is in every message, and counts only between quotes. */
const SHORTEST_BARE = 3;
/** Tools cut a long value short. */
const QUOTED_START = 40;

const squashed = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

class Wording {
  readonly #text: string;
  readonly #names = new Set<string>();

  constructor(message: string) {
    this.#text = message.replace(BOILERPLATE, ' ').toLowerCase();
    const words = (this.#text.match(WORD) ?? []).map(squashed);
    for (const start of words.keys())
      for (let count = 1; count <= WORDS_IN_A_NAME; count += 1)
        this.#names.add(words.slice(start, start + count).join(''));
  }

  names(key = ''): boolean {
    return squashed(key) !== '' && this.#names.has(squashed(key));
  }

  /** Whether the value stands in it as whole words. With `strictly`, only between quotes. */
  quotes(value: Json | undefined, strictly: boolean): boolean {
    if (typeof value !== 'string' && typeof value !== 'number' && typeof value !== 'bigint') return false;
    const whole = String(value).trim().toLowerCase();
    const start = whole.slice(0, QUOTED_START);
    const needsQuotes = strictly || (typeof value === 'string' ? whole.length < SHORTEST_BARE : whole.length < 2);
    return [start, stringifyJson(start).slice(1, -1), start.replaceAll(' ', '%20')].some((form) => {
      for (let at = form ? this.#text.indexOf(form) : -1; at >= 0; at = this.#text.indexOf(form, at + 1)) {
        const [before, after] = [this.#text.charAt(at - 1), this.#text.charAt(at + form.length)];
        const isWhole = !IN_A_WORD.test(before) && (start !== whole || !IN_A_WORD.test(after));
        if (isWhole && (!needsQuotes || QUOTE.test(before))) return true;
      }
      return false;
    });
  }
}

export interface Mention {
  field: RequestField;
  isNamed: boolean;
  isQuoted: boolean;
  /** Higher where the complaint is more surely about this field, and 0 if it does not mention it. */
  weight: number;
}

/** The fields in the order of how surely the complaint is about each. Its first line counts for more than its rest. */
export function mentionsOf(message: string, fields: RequestField[]): Mention[] {
  const [whole, cause] = [new Wording(message), new Wording(causeLineOf(message))];
  const mentions = fields.map((field) => {
    const keys = field.at.slice(1).map((key) => key.replace(/^x-/i, ''));
    const name = keys.findLast((key) => !/^\d+$/.test(key));
    // A constant from the file, as in `type: invoice`, is a word that the service uses anyway, so it counts only in quotes.
    const isQuotedIn = (text: Wording): boolean => field.values.some((value) => text.quotes(value, !field.source));
    const [isNamed, isQuoted] = [whole.names(name), isQuotedIn(whole)];
    // A number by itself is in many messages, so a place in a list counts only after the list's name, if it has one.
    const placed = (key: string, at: number): string => (at > 0 ? keys[at - 1] + key : key + (keys[1] ?? ''));
    const around = keys.filter((key, at) => key !== name && whole.names(/^\d+$/.test(key) ? placed(key, at) : key));
    const inCause = Number(cause.names(name)) + Number(isQuotedIn(cause));
    return { field, isNamed, isQuoted, weight: 4 * (Number(isNamed) + Number(isQuoted)) + 2 * inCause + around.length };
  });
  return mentions.sort((a, b) => b.weight - a.weight);
}

/** Those of the names that stand in the cause of the complaint. */
export function namedIn(message: string, names: string[]): string[] {
  const cause = new Wording(causeLineOf(message));
  return names.filter((name) => cause.names(name));
}
