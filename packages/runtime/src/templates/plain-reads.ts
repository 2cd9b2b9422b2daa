import { compile, type Read } from './compile.ts';

const NAMES = 'input|needs|vars|secrets|with|item|output|previous';
/** A path of plain words, and any filters that hold no brace and leave no quote open. */
const PLAIN_OUTPUT = new RegExp(
  String.raw`\{\{ *((?:${NAMES})(?:\.[A-Za-z_](?:[\w-]{0,199}\w)?){0,20}) *(\|(?:[^{}"'\\]|"[^{}"\\]*"|'[^{}'\\]*'){0,500})?\}\}`,
  'y',
);

function plainReads(text: string): Read[] | undefined {
  if (text.includes('{%')) return undefined;
  const reads: Read[] = [];
  for (let at = text.indexOf('{{'); at >= 0; at = text.indexOf('{{', PLAIN_OUTPUT.lastIndex)) {
    PLAIN_OUTPUT.lastIndex = at;
    const [, dotted, filters] = PLAIN_OUTPUT.exec(text) ?? [];
    if (dotted === undefined) return undefined;
    const path = dotted.split('.');
    reads.push({ name: path[0] as string, key: path[1], path });
    if (filters) reads.push(...compile(`{{ 0 ${filters}}}`).reads);
  }
  return reads;
}

/**
 * What `compile` finds that it reads, and it throws as that does. Most templates only name values, which takes no parser
 * to tell, and a large file may hold hundreds of thousands.
 */
export function readsInTemplate(text: string): Read[] {
  try {
    const reads = plainReads(text);
    if (reads) return reads;
  } catch {
    // The fault is worded for the whole template.
  }
  return compile(text).reads;
}
