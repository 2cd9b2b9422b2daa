/** @import { Reads } from '@reweave/engine' */

const INSPECT = Symbol.for('nodejs.util.inspect.custom');

/** @this {object} */
function asData() {
  return { ...this };
}

/**
 * A copy in which a long integer is text, as `JSON.stringify` would throw on a bigint.
 * @param {unknown} value
 * @returns {unknown}
 */
function copy(value) {
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(copy);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copy(item)]));
}

/**
 * A property that is made when it is first read. Unlike a proxy, it survives `structuredClone`.
 * @param {object} holder
 * @param {string} key
 * @param {() => unknown} make
 */
function defineLazily(holder, key, make) {
  /** @type {{ value: unknown } | undefined} */
  let made;
  Object.defineProperty(holder, key, {
    enumerable: true,
    configurable: true,
    get() {
      made ??= { value: make() };
      return made.value;
    },
    set(value) {
      made = { value };
    },
  });
}

/**
 * @param {unknown} value
 * @param {string[]} read Gets the name of each field that is read.
 */
function watchedCopy(value, read) {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return copy(value);
  const watched = Object.defineProperty({}, INSPECT, { value: asData });
  for (const [key, item] of Object.entries(value)) {
    defineLazily(watched, key, () => {
      read.push(key);
      return copy(item);
    });
  }
  return watched;
}

/**
 * The context as a function gets it, which it may change. Of `input` and `needs`, only what it reads is copied.
 * @param {Record<string, unknown>} context
 * @param {unknown} input
 * @param {() => AbortSignal} signal
 * @param {Reads} reads Gets what it reads.
 * @returns {object}
 */
export function privateContext({ needs, index, ...rest }, input, signal, reads) {
  const context = Object.defineProperty(/** @type {object} */ (copy(rest)), INSPECT, { value: asData });
  for (const [name, value] of /** @type {const} */ ([
    ['input', input],
    ['needs', needs],
  ])) {
    defineLazily(context, name, () => {
      reads[name] = [];
      return watchedCopy(value, reads[name]);
    });
  }
  if (index !== undefined) {
    defineLazily(context, 'index', () => {
      reads.index = true;
      return index;
    });
  }
  defineLazily(context, 'signal', signal);
  return context;
}
