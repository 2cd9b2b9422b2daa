import { type FileValue, isFileValue } from '@reweave/engine';
import type { Files } from '../store/files.ts';

/** The objects in a value that claim to be files. It needs no stack, as the value's depth may not have been checked yet. */
export function filesIn(value: unknown): FileValue[] {
  const met = new Set([value]);
  for (const holder of met) {
    if (typeof holder !== 'object' || holder === null) continue;
    for (const item of Object.values(holder)) if (typeof item === 'object') met.add(item);
  }
  return [...met].filter(isFileValue);
}

/** The value with the true type and size of each file that the run holds. Any other claim stays plain data. */
export async function withTrueFiles<T>(files: Files, runId: string, value: T): Promise<T> {
  if (filesIn(value).length === 0) return value;
  const copy = structuredClone(value);
  const claims = filesIn(copy);
  for (const [index, file] of (await files.findEach(runId, claims)).entries())
    if (file) Object.assign(claims[index] as FileValue, file);
  return copy;
}

/** Of the files in a value, gives a run those that `from` holds. */
export async function shareFiles(files: Files, from: string, runId: string, value: unknown): Promise<void> {
  const found = (await files.findEach(from, filesIn(value))).filter((file) => file !== undefined);
  for (const file of new Map(found.map((each) => [each.$file + each.type, each])).values())
    await files.share(runId, file);
}
