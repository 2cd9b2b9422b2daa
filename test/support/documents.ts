import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './command.ts';

/** The fenced code blocks of a Markdown file of the repository, in order. */
export function codeBlocks(path: string): { language: string; code: string }[] {
  const blocks = readFileSync(join(ROOT, path), 'utf8').matchAll(/^```(\w*)\n(.*?)^```$/gms);
  return [...blocks].map(([, language, code]) => ({ language, code }));
}
