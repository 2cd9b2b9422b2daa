/** Control characters other than tab and newline, and the marks that reorder the text around them. */
const UNPRINTABLE = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Spells out what a terminal would obey. The spelling is JSON's own, so JSON keeps its meaning. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Keeps a step's or a model's text from passing for lines of ours. */
export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}
