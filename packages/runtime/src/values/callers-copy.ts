import { isJsonObject, type Json, type JsonObject } from '@reweave/engine';
import { defineLazily } from '../actions/threads/private-copy.js';
import { define, plainCopy } from './json-values.ts';
import { type LargeValue, lazyAt } from './large-value.ts';
import { shown } from './references.ts';

/** As deep as the outputs of a run's nodes lie in its view. */
const LEVELS = 3;

function copyOf(stored: Json, levels: number): Json {
  if (levels > 0 && Array.isArray(stored)) return stored.map((item) => copyOf(item, levels - 1));
  if (levels === 0 || !isJsonObject(stored)) return plainCopy(stored);
  const copy: JsonObject = {};
  for (const key in stored) {
    const large = lazyAt(stored, key);
    if (large) defineLazily(copy, key, fetcherOf(large));
    else define(copy, key, copyOf(stored[key] as Json, levels - 1));
  }
  return copy;
}

/** Made apart, so that it refers to nothing else of the record. */
function fetcherOf(large: LargeValue): () => Json {
  return () => plainCopy(large.value);
}

/**
 * Stored data as the library's caller gets it: a copy of its own, with secrets masked and long integers as text. A large
 * value is copied when it is first read.
 */
export function callersCopy<T>(stored: T): T {
  return copyOf(shown(stored) as Json, LEVELS) as T;
}
