// Content-defined chunking: where a text is cut depends only on the characters just before the cut. So two texts that
// share a long stretch share the pieces within it, whatever comes before and after.

const SHORTEST = 2 ** 12;
const LONGEST = 2 ** 14;
/** A character has left the 32 bits of the rolling hash after this many more. */
const WINDOW = 32;

/** Changing these loses no data, but new values would share no pieces with stored ones. */
const GEARS = Int32Array.from({ length: 256 }, (_, byte) => {
  const mixed = Math.imul(byte + 1, 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) ^ (mixed >>> 13);
});

/** The place with the lowest hash, and of several the last. Unlike a threshold, that is found in repetitive text too. */
function endOfPiece(text: string, start: number): number {
  let end = start + LONGEST;
  let lowest = 0x7fffffff;
  let rolling = 0;
  for (let at = start + SHORTEST - WINDOW; at < start + LONGEST; at += 1) {
    const code = text.charCodeAt(at);
    rolling = ((rolling << 1) + (GEARS[code & 0xff] as number)) | 0;
    // A database would not store half of a surrogate pair.
    if (rolling <= lowest && at >= start + SHORTEST && (code & 0xfc00) !== 0xd800) {
      lowest = rolling;
      end = at + 1;
    }
  }
  return end;
}

export function piecesOf(text: string): string[] {
  const pieces: string[] = [];
  let start = 0;
  while (text.length - start > LONGEST) {
    const end = endOfPiece(text, start);
    pieces.push(text.slice(start, end));
    start = end;
  }
  return [...pieces, text.slice(start)];
}
