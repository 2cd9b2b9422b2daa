import { WAIT_MS } from '../database.ts';
import { CorruptDatabase, unavailable } from '../errors.ts';

const FULL = 'cannot be written: the disk is full. Free some space';
const READ_ONLY =
  'cannot be written: it or its directory is read-only. Give write access, or choose another with --data';
const NO_DIRECTORY = 'cannot be made: part of its path is a file. Move that, or choose another directory with --data';
const LOCKED = `is locked: another program has held it for ${WAIT_MS / 1000} s. End that program's transaction`;
const CORRUPT = 'is corrupt. Restore it from a backup';
const NO_DATABASE = 'is not a SQLite database. Move it away, or restore it from a backup';

/** By the file system's code, or SQLite's fixed text for its own: the driver gives no number for a query that fails. */
const PROBLEMS: Record<string, string> = {
  'access permission denied': READ_ONLY,
  'database is locked': LOCKED,
  'attempt to write a readonly database': READ_ONLY,
  'disk I/O error': 'cannot be read or written: the disk reported an error. Check that it has space and is sound',
  'database disk image is malformed': CORRUPT,
  'database or disk is full': FULL,
  'unable to open database file':
    'cannot be opened. Check that it is a file, and that it and its directory can be written',
  'locking protocol': LOCKED,
  'file is not a database': NO_DATABASE,
  EACCES: READ_ONLY,
  EPERM: READ_ONLY,
  EROFS: READ_ONLY,
  EDQUOT: FULL,
  ENOSPC: FULL,
  EEXIST: NO_DIRECTORY,
  ENOTDIR: NO_DIRECTORY,
  ENOENT: 'cannot be made: its directory cannot be created. Choose another with --data',
};

function problemOf(error: unknown): string | undefined {
  const { code = '', errstr, message } = error as { code?: string; errstr?: string; message: string };
  return PROBLEMS[code === 'ERR_SQLITE_ERROR' ? (errstr ?? message) : code];
}

export function isLocked(error: unknown): boolean {
  return problemOf(error) === LOCKED;
}

/** A fault of the disk or the file as a message for users. Any other error is left as it is. */
export function explainSqliteError(error: unknown, file: string): unknown {
  const problem = problemOf(error);
  if (!problem) return error;
  const message = `The database ${file} ${problem}.`;
  return [CORRUPT, NO_DATABASE].includes(problem) ? new CorruptDatabase(message, error) : unavailable(message, error);
}
