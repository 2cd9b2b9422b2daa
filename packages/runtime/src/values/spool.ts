import { createCipheriv, randomBytes, randomUUID } from 'node:crypto';
import { closeSync, openSync, unlinkSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { CIPHER } from './spooled.js';

interface FileBlock {
  fd: number;
  at: number;
  length: number;
  key: Uint8Array;
  iv: Uint8Array;
  tag: Uint8Array;
}

export type Block = FileBlock | Uint8Array;

const BLOCK_BYTES = 2 ** 18;
/** Leaves the process descriptors for its sockets. */
const MOST_FILES = 512;

let openFiles = 0;

function closeFile(fd: number): void {
  openFiles -= 1;
  closeSync(fd);
}

const abandoned = new FinalizationRegistry(closeFile);

/**
 * Bytes that are kept out of memory, in a temporary file that has no name and so ends with the process. They may hold a
 * secret, so the file is encrypted with a key that is never written. What cannot be written stays in memory.
 */
export class Spool {
  readonly #blocks: Block[] = [];
  #pending: Uint8Array[] = [];
  #pendingBytes = 0;
  #file?: Pick<FileBlock, 'fd' | 'at' | 'key'>;

  /** They can be read for as long as this spool is referred to, and open. */
  get blocks(): Block[] {
    return [...this.#blocks, ...this.#pending];
  }

  add(bytes: Uint8Array): this {
    this.#pending.push(bytes);
    this.#pendingBytes += bytes.length;
    if (this.#pendingBytes < BLOCK_BYTES) return this;
    const all = this.#pending.length === 1 ? bytes : Buffer.concat(this.#pending);
    for (let start = 0; start < all.length; start += BLOCK_BYTES) {
      const block = all.subarray(start, start + BLOCK_BYTES);
      this.#blocks.push(this.#write(block) ?? new Uint8Array(block));
    }
    this.#pending = [];
    this.#pendingBytes = 0;
    return this;
  }

  /** Frees its file sooner than the garbage collector would. */
  close(): void {
    if (this.#file && abandoned.unregister(this)) closeFile(this.#file.fd);
    // The descriptor may soon be another file's.
    this.#file = undefined;
  }

  #write(bytes: Uint8Array): FileBlock | undefined {
    try {
      const file = this.#file ?? this.#open();
      if (!file) return undefined;
      const { length } = bytes;
      const iv = randomBytes(12);
      const cipher = createCipheriv(CIPHER, file.key, iv);
      if (writeSync(file.fd, cipher.update(bytes), 0, length, file.at) < length) return undefined;
      cipher.final();
      this.#file = { ...file, at: file.at + length };
      return { ...file, length, iv, tag: cipher.getAuthTag() };
    } catch {
      // The folder is full, or may not be written.
      return undefined;
    }
  }

  #open(): Pick<FileBlock, 'fd' | 'at' | 'key'> | undefined {
    if (openFiles >= MOST_FILES) return undefined;
    const name = path.join(tmpdir(), `reweave-spool-${randomUUID()}`);
    this.#file = { fd: openSync(name, 'wx+', 0o600), at: 0, key: randomBytes(32) };
    openFiles += 1;
    abandoned.register(this, this.#file.fd, this);
    unlinkSync(name);
    return this.#file;
  }
}
