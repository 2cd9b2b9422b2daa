/** @import { Reads } from '@reweave/engine' */

import { defineLazily, privateCopy } from './private-copy.js';

/**
 * @param {() => any} fetch Is asked again for each field, so that a function which waits holds only what it has read.
 * @param {string[]} read Gets the name of each field that is read.
 */
function watchedCopy(fetch, read) {
  const value = fetch();
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return privateCopy(value);
  const watched = {};
  for (const key of Object.keys(value)) {
    defineLazily(watched, key, () => {
      read.push(key);
      return privateCopy(fetch()[key]);
    });
  }
  return watched;
}

/**
 * The context as a function gets it, which it may change. Of `input` and `needs`, only what it reads is fetched and copied.
 * @param {Record<string, unknown>} given
 * @param {() => AbortSignal} signal
 * @param {Reads} reads Gets what it reads.
 * @returns {object}
 */
export function privateContext(given, signal, reads) {
  /** @type {Record<string, unknown>} */
  const context = {};
  for (const name in given)
    if (name !== 'input' && name !== 'needs' && name !== 'index') context[name] = privateCopy(given[name]);
  for (const name of /** @type {const} */ (['input', 'needs'])) {
    defineLazily(context, name, () => {
      reads[name] = [];
      return watchedCopy(() => given[name], reads[name]);
    });
  }
  if (given.index !== undefined) {
    defineLazily(context, 'index', () => {
      reads.index = true;
      return given.index;
    });
  }
  defineLazily(context, 'signal', signal);
  return context;
}
