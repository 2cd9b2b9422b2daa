import { inspect } from 'node:util';
import { ReweaveError } from '@reweave/engine';
import { EXIT } from './exit-codes.ts';

export interface Explanation {
  code: string;
  message: string;
  exitCode: number;
}

const NOT_ALLOWED = 'may not be read or written by this user. Change its permissions, or use another place.';

/** What the file system's refusals mean, as the rest of a sentence that starts with the path. */
const FILE_FAULTS = new Map([
  ['EACCES', NOT_ALLOWED],
  ['EPERM', NOT_ALLOWED],
  ['EROFS', 'is on a read-only disk. Use a place that can be written.'],
  ['ENOSPC', 'cannot be written, because the disk is full. Free some space and try again.'],
  ['EDQUOT', 'cannot be written, because the disk quota is used up. Free some space and try again.'],
  ['EFBIG', 'cannot be written, because it would pass the limit on the size of a file. Raise that limit.'],
  ['ENOTDIR', 'has a file in its path where a directory should be. Use another place.'],
  ['EEXIST', 'is already there. Move it away, or use another place.'],
]);

/** Turns what a command threw into what it says. Only a fault of Reweave's own comes with a stack trace. */
export function explainError(error: unknown): Explanation {
  if (error instanceof ReweaveError) return { code: error.code, message: error.message, exitCode: EXIT.badInput };
  const { code = '', path = 'A file' } = error as NodeJS.ErrnoException;
  const fault = FILE_FAULTS.get(code);
  if (fault) return { code: 'UNAVAILABLE', message: `${path} ${fault}`, exitCode: EXIT.badInput };
  return { code: 'INTERNAL', message: `Reweave has hit a fault of its own: ${inspect(error)}`, exitCode: EXIT.failed };
}
