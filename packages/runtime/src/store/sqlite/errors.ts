import { WAIT_MS } from '../database.ts';
import { unavailable } from '../errors.ts';

const FULL = 'cannot be written: the disk is full. Free some space';
const READ_ONLY =
  'cannot be written: it or its directory is read-only. Give write access, or choose another with --data';
const NO_DIRECTORY = 'cannot be made: part of its path is a file. Move that, or choose another directory with --data';
const LOCKED = `is locked: another program has held it for ${WAIT_MS / 1000} s. End that program's transaction`;

/** By SQLite's primary result code, or the file system's. */
const PROBLEMS: Record<string, string> = {
  3: READ_ONLY,
  5: LOCKED,
  8: READ_ONLY,
  10: 'cannot be read or written: the disk reported an error. Check that it has space and is sound',
  11: 'is corrupt. Restore it from a backup',
  13: FULL,
  14: 'cannot be opened. Check that it is a file, and that it and its directory can be written',
  15: LOCKED,
  26: 'is not a SQLite database. Move it away, or restore it from a backup',
  EACCES: READ_ONLY,
  EPERM: READ_ONLY,
  EROFS: READ_ONLY,
  EDQUOT: FULL,
  ENOSPC: FULL,
  EEXIST: NO_DIRECTORY,
  ENOTDIR: NO_DIRECTORY,
  ENOENT: 'cannot be made: its directory cannot be created. Choose another with --data',
};

function codeOf(error: unknown): string | number {
  const { rawCode, code = '', message } = error as { rawCode?: number; code?: string; message: string };
  // The driver gives no code when it cannot open a file.
  if (message.includes('Unable to open connection')) return 14;
  return rawCode ? rawCode & 0xff : code;
}

export function isLocked(error: unknown): boolean {
  return PROBLEMS[codeOf(error)] === LOCKED;
}

/** A fault of the disk or the file as a message for users. Any other error is left as it is. */
export function explain(error: unknown, file: string): unknown {
  const problem = PROBLEMS[codeOf(error)];
  return problem ? unavailable(`The database ${file} ${problem}.`, error) : error;
}
