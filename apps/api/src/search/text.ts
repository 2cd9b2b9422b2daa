import type { Json } from '@reweave/engine';

/** In characters. The index takes four bytes for each, and building it holds the event loop. */
const MOST_OF_A_RUN = 250_000;
const MOST_OF_A_VALUE = 100_000;

/** One form for all the ways to write a text that differ in letter case or in Unicode's composition. */
export function foldCase(text: string): string {
  return (
    text
      // PostgreSQL stores neither half of a surrogate pair nor NUL.
      .replace(/[\p{Surrogate}\0]/gu, '\ufffd')
      .normalize('NFKC')
      // By way of the capitals, so that ẞ, ß and ss meet.
      .toLowerCase()
      .toUpperCase()
      .toLowerCase()
      // A sigma's form depends on whether a word ends there, and İ leaves its dot behind.
      .replaceAll('ς', 'σ')
      .replaceAll('i\u0307', 'i')
      .normalize('NFC')
  );
}

/** The start and the end of one that is too long. */
function endsOf(text: string): string {
  return text.length <= MOST_OF_A_VALUE
    ? text
    : `${text.slice(0, MOST_OF_A_VALUE / 2)}\n${text.slice(-MOST_OF_A_VALUE / 2)}`;
}

/** The values at any depth, without the names of their fields, one a line. Of too many, the least deep are taken. */
export function searchText(root: Json): string {
  const values = new Set<string>();
  let characters = 0;
  const pending = [root];
  for (const value of pending) {
    if (typeof value === 'object') {
      for (const item of Object.values(value ?? {})) pending.push(item);
      continue;
    }
    const text = endsOf(String(value));
    if (!values.has(text)) characters += text.length + 1;
    if (characters > MOST_OF_A_RUN) break;
    values.add(text);
  }
  return foldCase([...values].join('\n'));
}
