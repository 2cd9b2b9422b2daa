/** Estimates of a text's length in tokens, for which no tokenizer is at hand. */

const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}';
const LONGEST_TOKENS = new RegExp(`[${UNSPACED}]{1,4}|[\\p{L}\\p{M}]{1,32}|\\p{N}{1,3}`, 'gu');

function countOf(pattern: RegExp, text: string): number {
  let count = 0;
  for (const _ of text.matchAll(pattern)) count += 1;
  return count;
}

export function likelyTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / 4);
}

/** Errs low: a token for each word or short number, and none for punctuation or white space. */
export function fewestTokens(text: string): number {
  return Math.min(countOf(LONGEST_TOKENS, text), likelyTokens(text));
}

/** Errs high: many tokenizers give each digit and mark a token, and split other scripts finely. */
export function mostTokens(text: string): number {
  let tokens = 0;
  for (const byte of Buffer.from(text)) {
    const isProse = byte === 0x20 || (byte >= 0x61 && byte <= 0x7a);
    const isCapital = byte >= 0x41 && byte <= 0x5a;
    tokens += isProse ? 0.31 : isCapital || byte >= 0x80 ? 0.6 : 1;
  }
  return Math.ceil(tokens);
}
