import type { ReweaveError } from '@reweave/engine';
import type { Limits } from '../settings/settings.ts';
import { fileTooLarge } from '../store/files.ts';
import { isNeverText, specificType, typeByContent } from '../values/file-types.ts';
import { tooLarge } from '../values/json-values.ts';
import { Spool } from '../values/spool.ts';
import { readBlock } from '../values/spooled.js';
import { decode } from './read-output.ts';

export interface Expected {
  /** As its sender declares it. */
  type?: string;
  charset?: string;
  /** Whatever can be read as text is text. */
  wantsText?: boolean;
  /** Bytes that do not fit the charset are replaced. */
  isLenient?: boolean;
}

export type Gathered = { text: string } | { file: Uint8Array[] } | { refusal: ReweaveError };

/** Gathers a response or a program's output, up to the limit for text or for a file, whichever it turns out to be. */
export class OutputBytes {
  /** Many steps may be gathering at once. */
  readonly #spool = new Spool();
  #length = 0;
  #isFile: boolean;
  #refusal?: ReweaveError;

  /** `what` starts a sentence, as in "The response". */
  constructor(
    private readonly what: string,
    private readonly limits: Limits,
    private readonly expected: Expected,
  ) {
    this.#isFile = !expected.wantsText && isNeverText(specificType(expected.type));
  }

  /** False once it is past its limit, and reading should stop. `announced` is its whole length, if that is known. */
  add(piece: Uint8Array, announced = 0): boolean {
    if (this.#refusal) return false;
    const { what, limits } = this;
    this.#spool.add(piece);
    this.#length += piece.length;
    if (!this.#isFile && this.#length > limits.valueBytes) {
      this.#isFile = this.#text(this.#pieces(), false) === undefined;
      if (!this.#isFile) this.#refusal = tooLarge(what, limits);
    }
    if (this.#isFile && Math.max(this.#length, announced) > limits.fileBytes)
      this.#refusal = fileTooLarge(what, limits);
    return !this.#refusal;
  }

  end(): Gathered {
    const pieces = this.#refusal ? [] : this.#pieces();
    this.#spool.close();
    if (this.#refusal) return { refusal: this.#refusal };
    const text = this.#length === 0 ? '' : this.#isFile ? undefined : this.#text(pieces, true);
    return text === undefined ? { file: pieces } : { text };
  }

  #pieces(): Uint8Array[] {
    return this.#spool.blocks.map(readBlock);
  }

  #text(pieces: Uint8Array[], isWhole: boolean): string | undefined {
    const { type, charset, wantsText, isLenient } = this.expected;
    const bytes = Buffer.concat(pieces);
    const text = decode(bytes, charset, { fatal: !isLenient, isWhole });
    if (wantsText) return text;
    const isDeclaredText = specificType(type)?.startsWith('text/');
    return !isDeclaredText && (text?.includes('\0') || typeByContent([bytes])) ? undefined : text;
  }
}
