import { isMap, isScalar, isSeq, LineCounter, type ParsedNode, parseDocument, type YAMLError } from 'yaml';
import { type Path, Problems } from './problems.ts';
import { readText, type SizeLimit } from './read-text.ts';
import { clip } from './wording.ts';
import { TreeReader } from './yaml-tree.ts';

/** In place of the parser's words, where they would not tell an author what to do. */
const SYNTAX_ADVICE: Partial<Record<YAMLError['code'], string>> = {
  MULTIPLE_DOCS: 'The file holds more than one YAML document. Remove this --- or move what follows to its own file.',
  TAB_AS_INDENT: 'YAML is indented with spaces, and this line has a tab.',
  BLOCK_AS_IMPLICIT_KEY: 'Check the indentation here, and put text that holds ": " in quotes.',
  RESOURCE_EXHAUSTION: 'This is nested past the limit.',
  TAG_RESOLVE_FAILED: 'Text that starts with ! needs quotes.',
};

export interface Document {
  /** Plain data, except for `Spelled` scalars. `null` for an empty file. */
  value: unknown;
  /** Holds what was wrong that did not stop the reading, and knows the line of every path. */
  problems: Problems;
}

/** Reads a YAML or JSON file. */
export async function readDocument(file: string, limit: SizeLimit): Promise<Document> {
  const text = await readText(file, limit);
  const lineCounter = new LineCounter();
  const options = { lineCounter, uniqueKeys: false, prettyErrors: false, schema: 'core', resolveKnownTags: false };
  const { contents, errors, warnings } = parseDocument(text, options);
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const problems = new Problems({ name: file, lineOf: (path) => lineAt(offsetOf(contents, path)) });

  // What follows a syntax error is mostly its echo.
  const fault = errors[0] ?? warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
  if (fault) {
    const rest = text.slice(fault.pos[0], fault.pos[0] + 1000).split('\n', 1)[0] ?? '';
    const hint = /\{\{|\}\}/.test(rest) ? ' If this is a template, put it in quotes.' : '';
    problems.add([], (SYNTAX_ADVICE[fault.code] ?? `${clip(fault.message, 200)}.`) + hint, lineAt(fault.pos[0]));
    throw problems.toError();
  }
  const reader = new TreeReader({
    aliasBytes: limit.bytes,
    report: (offset, message) => problems.add([], message, lineAt(offset)),
  });
  return { value: reader.read(contents), problems };
}

/** Where the path is written, or else its longest prefix that is. */
function offsetOf(root: ParsedNode | null, path: Path): number {
  let node = root;
  let offset = root?.range[0] ?? 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.source === step) : undefined;
    const item = isSeq(node) ? node.items[Number(step)] : undefined;
    const found = pair?.key ?? item;
    if (!found) break;
    offset = found.range[0];
    node = pair ? pair.value : found;
  }
  return offset;
}
