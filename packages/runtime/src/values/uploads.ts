import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { type FileValue, ReweaveError } from '@reweave/engine';
import { messageOf, quote } from '../files/wording.ts';
import type { Limits } from '../settings/settings.ts';
import { type Files, fileTooLarge } from '../store/files.ts';
import { guessType } from './file-types.ts';

export interface Upload {
  content: Uint8Array | AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
  /** As its sender declares it. */
  type?: string;
  name?: string;
  /** Its length, if that is known beforehand. */
  bytes?: number;
}

/** Stores content from outside for a holder. It stops reading once the limit is passed. */
export async function upload(
  { files, settings: { limits } }: { files: Files; settings: { limits: Limits } },
  holder: string,
  { content, type, name, bytes: announced = 0 }: Upload,
): Promise<FileValue> {
  const refusal = (): Error => fileTooLarge(name ? `The file ${quote(name)}` : 'The file', limits);
  if (announced > limits.fileBytes) throw refusal();
  const pieces: Uint8Array[] = [];
  let bytes = 0;
  for await (const piece of content instanceof Uint8Array ? [content] : content) {
    if (!(piece instanceof Uint8Array))
      throw new ReweaveError('BAD_USER_INPUT', "A file's content has to be bytes: a Buffer, or a stream of them.");
    bytes += piece.length;
    if (bytes > limits.fileBytes) throw refusal();
    pieces.push(piece);
  }
  return files.put(holder, pieces, { type: guessType(pieces, name, type), name });
}

/** A file that a person names on the command line, and which may thus be anywhere. */
export async function localUpload(file: string): Promise<Upload> {
  const refuse = (why: string): never => {
    throw new ReweaveError('BAD_USER_INPUT', `Cannot read the file ${quote(file)}: ${why}.`);
  };
  const explain = (error: unknown): never =>
    refuse((error as NodeJS.ErrnoException).code === 'ENOENT' ? 'there is no such file' : messageOf(error));
  const found = await stat(file).catch(explain);
  if (found.isDirectory()) refuse('it is a folder');
  async function* content(): AsyncGenerator<Uint8Array> {
    try {
      yield* createReadStream(file);
    } catch (error) {
      explain(error);
    }
  }
  return { content: content(), name: file, bytes: found.size };
}
