import type { Line } from './terminal.ts';

const MOST_LINES = 60;

/** A diff's lines, indented and coloured. */
export function diffLines(diff: string[], indent: string): Line[] {
  const lines = diff.slice(0, MOST_LINES).map((line): Line => {
    const style = line.startsWith('-') ? 'red' : line.startsWith('+') ? 'green' : 'dim';
    return { text: indent + line, style };
  });
  const hidden = diff.length - MOST_LINES;
  return hidden > 0 ? [...lines, `${indent}…and ${hidden} more lines, which --json has.`] : lines;
}
