import { statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';

/** How long a module is used before the file is looked at again. */
const FRESH_MS = 1000;

export type Exports = Record<string, unknown>;

interface Loaded {
  stamp: string;
  checkedAt: number;
  exports: Promise<Exports>;
}

const modules = new Map<string, Loaded>();

/** A module's exports, loaded again once its file has changed. What it imports is not. */
export function loadModule(file: string): Promise<Exports> {
  const known = modules.get(file);
  const now = performance.now();
  if (known && now - known.checkedAt < FRESH_MS) return known.exports;
  const { mtimeMs, size } = statSync(file);
  const stamp = `${mtimeMs}-${size}`;
  const exports = known?.stamp === stamp ? known.exports : importAnew(file, known !== undefined);
  const loaded = { stamp, checkedAt: now, exports };
  modules.set(file, loaded);
  exports.catch(() => Object.assign(loaded, { stamp: 'failed', checkedAt: Number.NEGATIVE_INFINITY }));
  return exports;
}

/** After a failure, whose fix may be on its way, the next call looks at the file at once. */
export function suspectModule(file: string): void {
  const known = modules.get(file);
  if (known) known.checkedAt = Number.NEGATIVE_INFINITY;
}

let reloads = 0;

async function importAnew(file: string, again: boolean): Promise<Exports> {
  if (/\.[cm]?tsx?$/i.test(file)) {
    const { createJiti } = await import('jiti');
    return createJiti(file, { moduleCache: false, fsCache: false }).import<Exports>(file);
  }
  // Node keeps an ES module by its URL, and a CommonJS one by its path.
  if (again) delete createRequire(file).cache[file];
  return import(pathToFileURL(file).href + (again ? `?reload=${++reloads}` : ''));
}
