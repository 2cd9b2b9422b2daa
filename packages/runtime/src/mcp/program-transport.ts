// A server that is a program runs as a `run` step does, in a process group of its own. So a Ctrl-C does not cut off its
// calls, and nothing of it goes on writing after a crash. The client's own transport offers neither.
import { PassThrough } from 'node:stream';
import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from '@modelcontextprotocol/client';
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio';
import type { ChildLedger } from '../actions/performer.ts';
import { type Launch, runProcess } from '../actions/process/run-process.ts';

/** How long a server has to end by itself once its input has ended. */
const GRACE_MS = 2000;

export class ProgramTransport implements Transport {
  onclose?: Transport['onclose'];
  onerror?: Transport['onerror'];
  onmessage?: Transport['onmessage'];
  readonly #input = new PassThrough();
  readonly #output: ReadBuffer;
  readonly #stop = new AbortController();
  #ended?: Promise<void>;

  constructor(
    private readonly program: Pick<Launch, 'command' | 'directory' | 'env' | 'wrote'>,
    private readonly children: ChildLedger,
    longestMessage: number,
  ) {
    this.#output = new ReadBuffer({ maxBufferSize: longestMessage });
  }

  start(): Promise<void> {
    // A model steers this program, so of the environment it gets only PATH, HOME and the like, and what it is given.
    const env = { ...getDefaultEnvironment(), ...this.program.env };
    return new Promise((started, failed) => {
      const launch = { ...this.program, env, stdin: this.#input, started, take: (chunk: Buffer) => this.#take(chunk) };
      this.#ended = runProcess(launch, this.children, this.#stop.signal).then(() => this.onclose?.(), failed);
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (this.#input.writableEnded) throw new Error('Connection closed');
    this.#input.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    this.#input.end();
    const timer = setTimeout(() => this.#stop.abort(), GRACE_MS);
    await this.#ended;
    clearTimeout(timer);
  }

  /** False for a message past the limit. A line that is no message is passed over. */
  #take(chunk: Buffer): boolean {
    try {
      this.#output.append(chunk);
    } catch {
      return false;
    }
    for (;;) {
      try {
        const message = this.#output.readMessage();
        if (message === null) return true;
        this.onmessage?.(message);
      } catch (error) {
        this.onerror?.(error as Error);
      }
    }
  }
}
