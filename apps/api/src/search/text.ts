import type { Json } from '@reweave/engine';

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

/** The values at any depth, without the names of their fields, one a line. */
export function searchText(root: Json): string {
  const values = new Set<string>();
  const pending = [root];
  for (const value of pending) {
    if (typeof value !== 'object') values.add(String(value));
    else for (const item of Object.values(value ?? {})) pending.push(item);
  }
  return foldCase([...values].join('\n'));
}
