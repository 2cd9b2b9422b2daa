import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { ReweaveError } from '@reweave/engine';
import { formatSize } from './units.ts';
import { messageOf } from './wording.ts';

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file.',
  ENOTDIR: 'there is no such file.',
  EISDIR: 'this is a folder. Name a file in it.',
  EACCES: 'permission to read it was denied.',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'the file is not UTF-8 text. Save it again with the encoding UTF-8.',
};

export interface SizeLimit {
  bytes: number;
  /** The setting that raises it, if one does. */
  setting?: string;
}

/** A file's text with `\n` line ends and no byte-order mark. It reads at most one byte past the limit. */
export async function readText(file: string, limit: SizeLimit): Promise<string> {
  try {
    const bytes = await buffer(createReadStream(file, { end: limit.bytes }));
    if (bytes.length <= limit.bytes)
      return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    throw new ReweaveError('BAD_USER_INPUT', `${file}: ${CAUSES[code] ?? messageOf(error)}`, { cause: error });
  }
  const setting = limit.setting ? ` (the setting ${limit.setting})` : '';
  throw new ReweaveError(
    'LIMIT_EXCEEDED',
    `${file}: the file is over the limit of ${formatSize(limit.bytes)}${setting}.`,
  );
}
