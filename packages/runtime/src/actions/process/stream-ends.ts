/** Of each end. It is well over what is shown, so that a secret is whole wherever what is shown gets cut. */
const KEPT = 600_000;

/** The start and the end of what a program writes to a stream, however much that is. */
export class StreamEnds {
  readonly #decoder = new TextDecoder();
  #start = '';
  #end = '';

  add(chunk: Uint8Array): void {
    const text = this.#decoder.decode(chunk, { stream: true });
    const room = KEPT - this.#start.length;
    this.#start += text.slice(0, room);
    this.#end += text.slice(room);
    if (this.#end.length > 2 * KEPT) this.#end = `\n${this.#end.slice(-KEPT)}`;
  }

  get text(): string {
    return this.#start + this.#end;
  }

  /** Without the line that is still being written, which may end in a part of a secret. */
  get wholeLines(): string {
    const { text } = this;
    return text.slice(0, Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1);
  }
}
