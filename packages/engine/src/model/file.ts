import { isJsonObject } from './json.ts';

/** A file as a value. Its content is stored once, outside the log, under the SHA-256 in `$file`. */
export type FileValue = { $file: string; type: string; bytes: number; name?: string };

/** Whether a value claims to be a file. Only the run that holds that content can say whether it is one. */
export function isFileValue(value: unknown): value is FileValue {
  return isJsonObject(value) && typeof value.$file === 'string';
}
