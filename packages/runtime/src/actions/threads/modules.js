import { existsSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';

/** @typedef {Record<string, unknown>} Exports */

/** @type {Map<string, { stamp?: string, exports: Exports | Promise<Exports> }>} */
const modules = new Map();
let reloads = 0;

/**
 * A module's exports, loaded again once its stamp has changed or a load has failed. What it imports is not.
 * @param {string} file
 * @param {string} stamp
 * @returns {Exports | Promise<Exports>}
 */
export function loadModule(file, stamp) {
  const known = modules.get(file);
  if (known?.stamp === stamp) return known.exports;
  const loading = importAnew(file, known !== undefined);
  /** @type {{ stamp?: string, exports: Exports | Promise<Exports> }} */
  const entry = { stamp, exports: loading };
  modules.set(file, entry);
  loading.then(
    (exports) => Object.assign(entry, { exports }),
    () => Object.assign(entry, { stamp: undefined }),
  );
  return loading;
}

/**
 * @param {string} file
 * @param {boolean} again
 * @returns {Promise<Exports>}
 */
async function importAnew(file, again) {
  if (/\.[cm]?tsx?$/i.test(file)) {
    const { createJiti } = await import('jiti');
    return createJiti(file, { moduleCache: false, fsCache: false }).import(file);
  }
  // Node keeps an ES module by its URL, and a CommonJS one by its real path.
  if (again && existsSync(file)) delete createRequire(file).cache[realpathSync(file)];
  return import(pathToFileURL(file).href + (again ? `?reload=${++reloads}` : ''));
}
