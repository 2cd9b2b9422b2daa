// Finds the texts of a JSON value that a message quotes. Every item of a list may fail on one large input, so a search
// takes time by the length of the message, and not by the size of the value.
import { type Json, stringifyJson } from './json.ts';

/** Shorter texts are in every message. */
const SHORTEST = 2;
/** No more than this is read of a message. */
export const READ_LENGTH = 2000;

function* textsIn(value: Json | undefined): Generator<string> {
  if (typeof value === 'string') yield value;
  else if (typeof value === 'object' && value !== null) for (const item of Object.values(value)) yield* textsIn(item);
}

/** Its texts in lower case: plain, as in a URL and as in JSON. They are sorted. */
function formsOf(value: Json): string[] {
  const forms = new Set<string>();
  for (const text of textsIn(value)) {
    const plain = text.length > READ_LENGTH ? '' : text.trim().toLowerCase();
    if (plain.length >= SHORTEST)
      forms.add(plain).add(plain.replaceAll(' ', '%20')).add(stringifyJson(plain).slice(1, -1));
  }
  return [...forms].sort();
}

/** A run's values never change. */
const known = new WeakMap<object, string[]>();

function knownFormsOf(value: Json): string[] {
  if (typeof value !== 'object' || value === null) return formsOf(value);
  const forms = known.get(value) ?? formsOf(value);
  known.set(value, forms);
  return forms;
}

function lastUpTo(sorted: string[], text: string): string {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] as string) <= text) low = middle + 1;
    else high = middle;
  }
  return sorted[low - 1] ?? '';
}

/** Each of them that begins the text also begins the last one that sorts up to the text. */
function* prefixesAmong(sorted: string[], text: string): Generator<string> {
  for (let rest = text; rest.length >= SHORTEST; ) {
    const last = lastUpTo(sorted, rest);
    let shared = 0;
    while (shared < last.length && last[shared] === rest[shared]) shared += 1;
    if (shared === 0) return;
    if (shared === last.length) yield last;
    rest = last.slice(0, Math.min(shared, last.length - 1));
  }
}

/** The forms of the values' texts that occur in a message, which must be in lower case. */
export function textsQuotedIn(message: string, values: Json[]): Set<string> {
  const found = new Set<string>();
  for (const forms of values.map(knownFormsOf).filter(({ length }) => length > 0))
    for (let at = 0; at < message.length; at += 1)
      for (const form of prefixesAmong(forms, message.slice(at))) found.add(form);
  return found;
}
