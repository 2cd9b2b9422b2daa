import { plainCopy, shown } from '@reweave/runtime';

/** Stored data as the library's caller gets it: a copy of its own, with secrets masked and long integers as text. */
export function callersCopy<T>(stored: T): T {
  return plainCopy(shown(stored));
}
