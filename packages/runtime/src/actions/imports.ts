// The scripts that a file imports by a relative path, as far as its text tells.
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { recentStamp } from './module-stamp.ts';

export const SCRIPT = /\.([cm]?[jt]sx?|py|sh|bash|rb|pl|php)$/;
const RELATIVE_IMPORT = /\b(?:from|import|require)[\s(]{0,20}["'`](\.\.?(?:\/[^"'`\n]*)?)["'`]/g;
const EXTENSIONS = ['js', 'mjs', 'cjs', 'jsx', 'ts', 'mts', 'cts', 'tsx'];

interface Imports {
  stamp: string;
  /** As they are written, made absolute. */
  paths: string[];
  files: string[];
  /** How many of the files were missing at the last look. One that goes may have moved to another of its names. */
  missing: number;
}

const known = new Map<string, Imports>();

/** Each script that the path may stand for. One that is named in full counts before it is written. */
function scriptsAt(base: string): string[] {
  const completed = EXTENSIONS.flatMap((extension) => [`${base}.${extension}`, path.join(base, `index.${extension}`)]);
  const named = [base, base.replace(/js(x?)$/, 'ts$1')].filter((name) => SCRIPT.test(name));
  const found = [...named, ...completed].filter((name) => existsSync(name));
  return found.length > 0 ? found : named;
}

function read(file: string, stamp: string): Imports {
  // Node resolves from where a link leads.
  const directory = path.dirname(realpathSync(file));
  const matches = [...readFileSync(file, 'utf8').matchAll(RELATIVE_IMPORT)];
  const paths = matches.map(([, written = '']) => path.resolve(directory, written));
  return { stamp, paths, files: paths.flatMap(scriptsAt), missing: 0 };
}

/** Those that have gone are among them, as a thread may still hold their code. */
export function importsOf(file: string, stamp: string): string[] {
  if (stamp === 'missing') return [];
  const last = known.get(file);
  const imports = last?.stamp === stamp ? last : read(file, stamp);
  known.set(file, imports);
  const missing = imports.files.filter((name) => recentStamp(name) === 'missing').length;
  if (missing !== imports.missing)
    imports.files = [...new Set([...imports.files, ...imports.paths.flatMap(scriptsAt)])];
  imports.missing = missing;
  return imports.files;
}

export function forgetImports(file: string): void {
  known.delete(file);
}
