// The filter `path` gives a stand-in that is the same on every machine, try and replay, so approvals and digests can hold
// it. A step that starts has it replaced by the path of a copy of its own (actions/file-copies.ts).
import { type FileValue, isFileValue } from '@reweave/engine';
import { fileNameOf } from '../values/file-types.ts';
import { nameOf } from '../values/json-values.ts';

const ROOT = '/reweave-files/';
const LONGEST_NAME = 100;
/** The name's length is written out, as an author's own text may follow the path. */
const STAND_IN = /\/reweave-files\/([0-9a-f]{64})-(\d{1,3})\/(\w[\w.-]*)/g;

/** It keeps the extension, which programs go by, and nothing that a shell or a program would read as more than a name. */
function safeName(file: FileValue): string {
  return fileNameOf(file)
    .slice(-LONGEST_NAME)
    .replace(/^\W|[^\w.-]/g, '_');
}

export function standInFor(value: unknown): string {
  if (!isFileValue(value) || !/^[0-9a-f]{64}$/.test(value.$file))
    throw new Error(`path takes a file, and was given ${nameOf(value)}`);
  const name = safeName(value);
  return `${ROOT}${value.$file}-${name.length}/${name}`;
}

export function mayHaveStandIn(text: string): boolean {
  return text.includes(ROOT);
}

export function replaceStandIns(text: string, pathOf: (hash: string, name: string) => string): string {
  if (!mayHaveStandIn(text)) return text;
  return text.replace(STAND_IN, (whole, hash: string, digits: string, rest: string) => {
    const length = Number(digits);
    return length < 1 || length > LONGEST_NAME ? whole : pathOf(hash, rest.slice(0, length)) + rest.slice(length);
  });
}
