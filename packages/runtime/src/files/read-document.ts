import type { ReweaveError } from '@reweave/engine';
import { Problems } from './problems.ts';
import { readText, type SizeLimit } from './read-text.ts';
import { clip } from './wording.ts';
import { Events, linesOfPaths } from './yaml-events.ts';
import { piecesOf, SyntaxFault } from './yaml-pieces.ts';
import { TreeReader } from './yaml-tree.ts';

/** What the parser's words usually mean. */
const ADVICE: [RegExp, string][] = [
  [
    /^bad indentation/,
    'Check the indentation, and put text in quotes if it holds ": " or starts with {{ or another sign.',
  ],
  [/^deficient indentation/, 'A quote or bracket before this is not closed, or this line needs more indentation.'],
  [/^missed comma/, 'A template in a list needs quotes.'],
  [/escape sequence|hexadecimal/, 'Put text with backslashes in single quotes.'],
  [/^null byte/, 'The file is not UTF-8 text. Save it again with the encoding UTF-8.'],
  [/maxDepth/, 'This is nested past the limit.'],
];

/** What pasting from a page or a chat leaves on a line. */
const PASTED: [RegExp, string][] = [
  [/(^|:)[ ]*[\u00a0\u3000]/m, 'This line or the one before has a no-break or wide space where a plain space belongs.'],
  [/^```/m, 'Remove the lines with ```.'],
];

export interface Document {
  /** Plain data, except for `Spelled` scalars. `null` for an empty file. */
  value: unknown;
  /** Holds what was wrong that did not stop the reading, and knows the line of every path. */
  problems: Problems;
  /** How much, roughly in bytes, its aliases stand for. */
  aliasBytes: number;
}

/** Reads a YAML or JSON file. */
export async function readDocument(file: string, limit: SizeLimit): Promise<Document> {
  return documentOf(await readText(file, limit), file, limit);
}

/** `text` has `\n` line ends and no byte-order mark. */
export function documentOf(text: string, file: string, limit: SizeLimit): Document {
  const events = (): Events => new Events(piecesOf(text));
  const problems = new Problems({ name: file, linesOf: (paths) => linesOfPaths(events(), paths) });
  try {
    const reader = new TreeReader(events(), {
      aliasBytes: limit.bytes,
      report: (line, message) => problems.add([], message, line),
    });
    return { value: reader.readFile(), problems, aliasBytes: reader.aliasBytes };
  } catch (error) {
    throw error instanceof SyntaxFault ? refusalOf(error, text, file) : error;
  }
}

/** The line itself is not quoted, since it may hold a key. */
function refusalOf({ message: reason, line }: SyntaxFault, text: string, file: string): ReweaveError {
  const nearby = text.split('\n', line).slice(-2).join('\n');
  const [, advice = ''] =
    PASTED.find(([sign]) => sign.test(nearby)) ?? ADVICE.find(([words]) => words.test(reason)) ?? [];
  const problems = new Problems({ name: file });
  problems.add([], `Not valid YAML or JSON: ${clip(reason, 200)}. ${advice}`.trim(), () => line);
  return problems.toError();
}
