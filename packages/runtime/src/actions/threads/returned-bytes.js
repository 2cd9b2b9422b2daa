/** @import { ReturnedBytes } from './messages.ts' */

/**
 * @param {unknown} value
 * @returns {Blob | Uint8Array | undefined}
 */
function asBytes(value) {
  if (value instanceof ArrayBuffer) return new Uint8Array(value);
  return value instanceof Uint8Array || value instanceof Blob ? value : undefined;
}

/**
 * Takes the bytes out of what a function returned, as JSON would make lists of numbers of them. Null stands in their
 * place, in a copy of only the parts that held some.
 * @param {unknown} output
 * @returns {Promise<{ rest: unknown, files: ReturnedBytes[] }>}
 */
export async function takeBytes(output) {
  /** @type {[path: string[], content: Blob | Uint8Array][]} */
  const found = [];
  /** @type {string[]} */
  const path = [];
  const around = new Set();
  /**
   * @param {unknown} value
   * @returns {unknown}
   */
  const without = (value) => {
    if (typeof value !== 'object' || value === null) return value;
    const content = asBytes(value);
    if (content) found.push([[...path], content]);
    if (content) return null;
    if ('toJSON' in value || around.has(value)) return value;
    around.add(value);
    let copy = value;
    for (const key of Object.keys(value)) {
      const item = Object(value)[key];
      if (typeof item !== 'object') continue;
      path.push(key);
      const kept = without(item);
      path.pop();
      if (Object.is(kept, item)) continue;
      if (copy === value) copy = Array.isArray(value) ? [...value] : { ...value };
      Object(copy)[key] = kept;
    }
    around.delete(value);
    return copy;
  };
  const rest = without(output);
  /** @type {ReturnedBytes[]} */
  const files = [];
  for (const [at, content] of found) {
    if (!(content instanceof Blob)) files.push({ path: at, bytes: content });
    else {
      const name = content instanceof File ? content.name : undefined;
      files.push({ path: at, bytes: new Uint8Array(await content.arrayBuffer()), type: content.type, name });
    }
  }
  return { rest, files };
}
