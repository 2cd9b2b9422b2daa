// The reading side of a spool, which `call` threads load too: a file descriptor is good in every thread.
import { createDecipheriv } from 'node:crypto';
import { readSync } from 'node:fs';

export const CIPHER = 'aes-256-gcm';

/** @import { Block } from './spool.ts' */

/**
 * Throws if its spool has been closed, whatever has that descriptor now.
 * @param {Block} block
 * @returns {Uint8Array}
 */
export function readBlock(block) {
  if (block instanceof Uint8Array) return block;
  const { fd, at, length, key, iv, tag } = block;
  const sealed = Buffer.allocUnsafe(length);
  readSync(fd, sealed, 0, length, at);
  const decipher = createDecipheriv(CIPHER, key, iv).setAuthTag(tag);
  const bytes = decipher.update(sealed);
  decipher.final();
  return bytes;
}

/** @param {readonly Block[]} blocks */
export function readText(blocks) {
  return Buffer.concat(blocks.map(readBlock)).toString();
}
