import { styleText } from 'node:util';
import { stringifyJson } from '@reweave/engine';
import { printable } from './printable.ts';

export type Style = 'bold' | 'dim' | 'green' | 'yellow' | 'red';
export type Line = string | { text: string; style: Style };

type Stream = NodeJS.WriteStream;

const CLEAR_LINE = '\r\u001b[2K';

function render(lines: Line[], stream: Stream): string {
  const hasColours = stream.isTTY && stream.hasColors();
  const rendered = lines.map((line) => {
    if (typeof line === 'string') return printable(line);
    return hasColours ? styleText(line.style, printable(line.text), { validateStream: false }) : printable(line.text);
  });
  return rendered.map((line) => `${line}\n`).join('');
}

/** All that a command prints. Stdout carries its one result; the rest, and whatever a step logs, goes to stderr. */
export class Terminal {
  /** Whether the result is printed as JSON. */
  json = false;
  readonly #stdout: Stream;
  readonly #stderr: Stream;
  readonly #writeOut: Stream['write'];
  readonly #writeError: Stream['write'];
  #hasResult = false;
  #hasStatus = false;

  constructor(stdout: Stream, stderr: Stream) {
    this.#stdout = stdout;
    this.#stderr = stderr;
    this.#writeOut = stdout.write.bind(stdout);
    this.#writeError = stderr.write.bind(stderr);
    for (const stream of [stdout, stderr]) {
      // A reader that has gone away, such as `head`, must not end a run.
      stream.on('error', () => {});
      stream.write = (...args: unknown[]): boolean => {
        this.status('');
        return Reflect.apply(this.#writeError, undefined, args);
      };
    }
  }

  get isLive(): boolean {
    return this.#stderr.isTTY === true && process.env.TERM !== 'dumb';
  }

  /** Only the first result is printed, so that stdout never holds two JSON values. */
  result(json: unknown, lines: Line[]): void {
    if (this.#hasResult) return;
    this.#hasResult = true;
    this.status('');
    const indent = this.#stdout.isTTY ? 2 : undefined;
    this.#writeOut(render(this.json ? [stringifyJson(json, indent)] : lines, this.#stdout));
  }

  note(...lines: Line[]): void {
    this.#stderr.write(render(lines, this.#stderr));
  }

  /** One line that the next write replaces. */
  status(text: string): void {
    if (!text && !this.#hasStatus) return;
    this.#hasStatus = text !== '';
    this.#writeError(CLEAR_LINE + printable(text).slice(0, (this.#stderr.columns || 80) - 1));
  }

  /** Writes to a pipe are asynchronous, and exiting would cut them off. */
  async flush(): Promise<void> {
    await Promise.all([this.#writeOut, this.#writeError].map((write) => new Promise((done) => write('', done))));
  }
}
