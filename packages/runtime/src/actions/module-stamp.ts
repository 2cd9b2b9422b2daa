import { hash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { boundedCache } from '../values/bounded-cache.ts';

/** How long calls go by a stamp before the file is looked at again. */
const FRESH_MS = 1000;

const known = new Map<string, { facts: string; stamp: string; checkedAt: number }>();

const resolverIn = boundedCache(100, (directory) => boundedCache(1000, (name) => path.resolve(directory, name)));

/** `path.resolve` from an absolute directory. It is remembered, as every call of a function asks. */
export function fileIn(directory: string, name: string): string {
  return resolverIn(directory)(name);
}

/** A digest of the file as it is now. The calls that follow run this version, or a later one. */
export function moduleStamp(file: string): string {
  try {
    const { mtimeMs, ctimeMs, size } = statSync(file);
    const facts = `${mtimeMs}-${ctimeMs}-${size}`;
    const last = known.get(file);
    const stamp = last?.facts === facts ? last.stamp : hash('sha256', readFileSync(file));
    known.set(file, { facts, stamp, checkedAt: performance.now() });
    return stamp;
  } catch {
    known.delete(file);
    return 'missing';
  }
}

export function recentStamp(file: string): string {
  const last = known.get(file);
  return last && performance.now() - last.checkedAt < FRESH_MS ? last.stamp : moduleStamp(file);
}

export function forgetStamp(file: string): void {
  known.delete(file);
}
