import { MessageChannel, type MessagePort, receiveMessageOnPort, SHARE_ENV, Worker } from 'node:worker_threads';
import { type Json, type JsonObject, shallowCopy, stringifyJson } from '@reweave/engine';
import { formatSize } from '../../files/units.ts';
import { messageOf } from '../../files/wording.ts';
import { plainCopy } from '../../values/json-values.ts';
import { LargeValue, lazyAt } from '../../values/large-value.ts';
import type { Context } from '../step.ts';
import { MemoryWatch, MOST_BYTES } from './memory-watch.ts';
import type { Apart, CallMessage, FromThread, Kept, RequestMessage, Result, Spooled, ToThread } from './messages.ts';
import { HEARD, isOffered, LOADING, offer, RUNNING, SHARED_BYTES, take, UNPRINTED, UNSTORED } from './shared-memory.js';

/** A thread that has read no message for this long is held by some function. */
const STALL_MS = 1000;
/** More time between two looks may be a pause of the whole process, in which the thread could read nothing. */
const LONGEST_GAP_MS = 250;
const KEPT_VALUES = 32;
const LONG_TEXT = 1000;
const LAST_ID = 2 ** 31 - 1;

/** The build gives the program an entry of its own. Given as a file, it would be refused under `node --input-type`. */
const PROGRAM = new URL(
  `data:text/javascript,${encodeURIComponent(`import ${JSON.stringify(new URL('./call-thread.js', import.meta.url))}`)}`,
);

export interface Order {
  file: string;
  stamp: string;
  name: string;
  workflow: string;
  context: Context;
  /** What the function can ask of the main thread, by its name in the context. */
  requests?: Record<string, (argument: unknown) => Promise<unknown>>;
}

export interface Death {
  /** Goes on from "It", as in "called process.exit(1)". */
  cause: string;
  /** The call whose code ran last. */
  running: number;
  /** The memory may have been filled by a call other than that one. */
  ofMemory?: boolean;
}

export interface ThreadEvents {
  answered(id: number, result: Result): void;
  asked(request: RequestMessage): void;
  /** No event follows. Every result that it had sent has been passed on. */
  died(death: Death): void;
  strayed(description: string): void;
}

const OUT_OF_MEMORY = {
  cause: `ran out of memory (a thread may use ${formatSize(MOST_BYTES)}, a third of Node's --max-old-space-size)`,
  ofMemory: true,
};

function mayBeLarge(value: Json): boolean {
  return typeof value === 'string' ? value.length > LONG_TEXT : typeof value === 'object' && value !== null;
}

const withTextForLongIntegers = new WeakMap<LargeValue, LargeValue>();

/** A thread reads it with `JSON.parse`. */
function sourceOf(large: LargeValue): Spooled {
  if (large.mayHoldLongInteger && !withTextForLongIntegers.has(large))
    withTextForLongIntegers.set(large, LargeValue.of(stringifyJson(plainCopy(large.value))));
  const { hash, bytes, blocks } = withTextForLongIntegers.get(large) ?? large;
  return { hash, bytes, blocks };
}

/** One worker thread, and what can be known of it from outside. It keeps no process alive. */
export class Thread {
  readonly #shared = new Int32Array(new SharedArrayBuffer(SHARED_BYTES));
  readonly #worker: Worker;
  readonly #port: MessagePort;
  readonly #memory: MemoryWatch;
  /** The inputs and outputs that the thread has, by their place there, the least recently used first. */
  readonly #kept = new Map<Json, number>();
  #lastId = 0;
  #sent = 0;
  #lastLook = { heard: 0, at: 0 };
  #isDead = false;
  /** For how long it had left its messages unread, as of the last `look`. */
  #heldMs = 0;

  constructor(private readonly events: ThreadEvents) {
    const { port1, port2 } = new MessageChannel();
    const workerData = { port: port2, shared: this.#shared };
    this.#worker = new Worker(PROGRAM, { workerData, transferList: [port2], env: SHARE_ENV });
    this.#worker.on('error', (error: NodeJS.ErrnoException) =>
      this.end(error?.code === 'ERR_WORKER_OUT_OF_MEMORY' ? OUT_OF_MEMORY : { cause: `failed: ${messageOf(error)}` }),
    );
    this.#worker.on('exit', (code) => this.end({ cause: `called process.exit(${code})` }));
    this.#worker.unref();
    this.#port = port1.on('message', (message) => this.#receive(message));
    this.#port.unref();
    this.#memory = new MemoryWatch(this.#worker);
  }

  get running(): number {
    return Atomics.load(this.#shared, RUNNING);
  }

  get isUp(): boolean {
    return Atomics.load(this.#shared, HEARD) > 0;
  }

  get isLoading(): boolean {
    return Atomics.load(this.#shared, LOADING) > 0;
  }

  /** Each doubling asks for a stall that is twice as long. */
  isStalled(doublings = 0): boolean {
    return this.#heldMs > STALL_MS * 2 ** doublings;
  }

  isYetToStart(id: number): boolean {
    return isOffered(this.#shared, id);
  }

  /** Gives the call's id. The thread takes fewer than `MOST_CALLS` at a time. */
  start({ file, stamp, name, workflow, context }: Order): { id: number; wasHeard(): boolean } {
    do this.#lastId = (this.#lastId % LAST_ID) + 1;
    while (!offer(this.#shared, this.#lastId));
    const id = this.#lastId;
    const call: CallMessage = { type: 'call', id, file, stamp, name, workflow, context: {}, apart: [] };
    call.context = this.#without(context as JsonObject, undefined, call.apart);
    call.context.needs = this.#without(context.needs, 'needs', call.apart);
    if (context.with) call.context.with = this.#without(context.with, 'with', call.apart);
    return { id, wasHeard: this.send(call) };
  }

  /** True if the call had not started, and now never will. */
  withdraw(id: number): boolean {
    return take(this.#shared, id);
  }

  /** Gives a way to tell whether the thread has read it. */
  send(message: ToThread): () => boolean {
    this.#port.postMessage(message);
    const sent = ++this.#sent;
    return () => ((Atomics.load(this.#shared, HEARD) - sent) | 0) >= 0;
  }

  /** To be called often while it has work. It ends a thread that has used too much memory. */
  look(now: number): void {
    const heard = Atomics.load(this.#shared, HEARD);
    const { running } = this;
    // A load excuses the time that it takes itself, and not that of a function that runs meanwhile.
    const isHeldByLoad = this.isLoading && (running === 0 || this.isYetToStart(running));
    const isWaiting = isHeldByLoad || Atomics.load(this.#shared, UNSTORED) > 0;
    const isExcused = heard === (this.#sent | 0) || !this.isUp || isWaiting;
    const isHeld = !isExcused && heard === this.#lastLook.heard;
    this.#heldMs = isHeld ? this.#heldMs + Math.min(now - this.#lastLook.at, LONGEST_GAP_MS) : 0;
    this.#lastLook = { heard, at: now };
    if (this.#memory.isExceeded()) this.end(OUT_OF_MEMORY);
  }

  /** The time since the last `look` says nothing about the thread. */
  wake(now: number): void {
    this.#lastLook.at = now;
    this.#heldMs = 0;
    this.#memory.resume();
  }

  end(death: Omit<Death, 'running'>): void {
    if (this.#isDead) return;
    this.#isDead = true;
    const { running } = this;
    // Not waited for: it ends JavaScript at once, but a blocking call such as `execSync` only when that returns.
    void this.#worker.terminate();
    for (let left = receiveMessageOnPort(this.#port); left; left = receiveMessageOnPort(this.#port))
      this.#receive(left.message);
    this.#port.close();
    this.events.died({ ...death, running });
  }

  /** A copy with null for each field that is sent apart. */
  #without(fields: JsonObject, holder: Apart['holder'], apart: Apart[]): JsonObject {
    const copy = shallowCopy(fields);
    for (const key in copy) {
      const large = lazyAt(copy, key);
      const recurs = holder === 'needs' || (!holder && key === 'input');
      if (large) apart.push({ holder, key, source: sourceOf(large) });
      else if (recurs && mayBeLarge(copy[key] as Json))
        apart.push({ holder, key, source: this.#keep(copy[key] as Json) });
      else continue;
      copy[key] = null;
    }
    return copy;
  }

  /** Every item of a list is given the same input and needs, which are sent once. */
  #keep(value: Json): Kept {
    const known = this.#kept.get(value);
    const place = known ?? this.#freePlace();
    this.#kept.delete(value);
    this.#kept.set(value, place);
    return known === undefined ? { place, value } : { place };
  }

  #freePlace(): number {
    if (this.#kept.size < KEPT_VALUES) return this.#kept.size;
    const [input, place] = this.#kept.entries().next().value as [Json, number];
    this.#kept.delete(input);
    return place;
  }

  #receive(message: FromThread): void {
    if (message.type === 'result') {
      // One that could not start has left its offer standing.
      take(this.#shared, message.id);
      this.events.answered(message.id, message.result);
      const { length } = message;
      // The commit of this result is asked for in the present turn of the event loop, and made in the next.
      if (length) setImmediate(() => setImmediate(() => this.#relieve(UNSTORED, length)));
    } else if (message.type === 'request') {
      this.events.asked(message);
    } else if (message.type === 'stray') {
      this.events.strayed(message.description);
    } else {
      process[message.stream].write(message.bytes);
      this.#relieve(UNPRINTED, message.bytes.length);
    }
  }

  #relieve(place: number, amount: number): void {
    Atomics.sub(this.#shared, place, amount);
    Atomics.notify(this.#shared, place);
  }
}
