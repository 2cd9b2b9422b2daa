import { messageOf } from '../../files/wording.ts';
import { Deadline } from '../failures.ts';
import type { Stop } from '../stop.ts';
import type { RequestMessage, Result } from './messages.ts';
import { MOST_CALLS } from './shared-memory.js';
import { type Death, type Order, Thread } from './thread.ts';

/** How long a function has to end by itself once its signal is aborted. */
const GRACE_MS = 500;

export type Ending =
  | Result
  /** It was told to stop. */
  | { type: 'aborted'; started: boolean }
  /** It brought its thread down. */
  | { type: 'fatal'; cause: string; started: boolean }
  /** Another function kept it from ending. */
  | { type: 'cutOff'; cause: string; started: boolean };

export interface PooledCall extends Order {
  /** The stamps of the files that its module imports. */
  imports: ReadonlyMap<string, string>;
  stop: Stop;
  /** It has a thread to itself, so whatever happens there is its own doing. */
  alone?: boolean;
  /** How often a function of another workflow has made it leave a thread. */
  moves?: number;
  /** What an abort does, which depends on where the call is. */
  onAbort?(): void;
  end(ending: Ending): void;
}

interface Running {
  call: PooledCall;
  wasHeard(): boolean;
  /** Known once it has been aborted. */
  started?: boolean;
  grace?: NodeJS.Timeout;
}

export interface LaneEvents {
  /** The call never started, and needs another place. */
  returned(call: PooledCall): void;
  /** Its function harmed the thread. */
  harmedThread(call: PooledCall): void;
  /** It may have harmed the thread. */
  suspected(call: PooledCall): void;
  closed(): void;
  strayed(description: string): void;
}

/** The calls in one thread: stops those that are aborted, and tells the culprit from the others if the thread ends. */
export class Lane {
  readonly thread: Thread;
  /** It may have loaded a file that has since been edited, so it takes no more calls. */
  isOutdated = false;
  readonly #calls = new Map<number, Running>();
  /** Calls that have been answered as aborted, and whose functions go on. */
  readonly #abandoned = new Set<number>();

  constructor(private readonly events: LaneEvents) {
    this.thread = new Thread({
      answered: (id, result) => this.#answered(id, result),
      asked: (request) => void this.#serve(request),
      died: (death) => this.#died(death),
      strayed: events.strayed,
    });
  }

  get isIdle(): boolean {
    return this.#calls.size === 0;
  }

  /** It will be ended as soon as its other calls are over. */
  get isRetiring(): boolean {
    return this.#abandoned.size > 0;
  }

  /** The call that has stalled the thread. */
  get holder(): PooledCall | undefined {
    return this.thread.isStalled() ? this.#calls.get(this.thread.running)?.call : undefined;
  }

  /** The calls of one run wait for each other, as they may rely on their module's state. */
  accepts({ context }: PooledCall): boolean {
    if (this.isOutdated || this.#calls.size >= MOST_CALLS) return false;
    return !this.thread.isStalled() || this.holder?.context.runId === context.runId;
  }

  start(call: PooledCall): void {
    const { id, wasHeard } = this.thread.start(call);
    const running: Running = { call, wasHeard };
    this.#calls.set(id, running);
    call.onAbort = () => this.#abort(id, running);
  }

  look(now: number): void {
    const { thread } = this;
    thread.look(now);
    if (!thread.isStalled()) {
      // Only an unread message shows that a function has begun to hold the thread.
      if (this.isRetiring || [...this.#calls.keys()].some((id) => thread.isYetToStart(id)))
        thread.send({ type: 'ping' });
      return;
    }
    for (const [id, { call, started }] of this.#calls) {
      if (started === undefined && id !== thread.running && !this.accepts(call)) this.#moveOut(id, call);
    }
    if (this.isIdle || this.#abandoned.has(thread.running)) thread.end({ cause: 'would not stop' });
  }

  /** A call waits longer after each move, or among threads that are all busy it would leave each before its turn. */
  #moveOut(id: number, call: PooledCall): void {
    const { moves = 0 } = call;
    const isBehindAnother = this.holder?.workflow !== call.workflow;
    if ((isBehindAnother && !this.thread.isStalled(moves)) || !this.thread.withdraw(id)) return;
    if (isBehindAnother) call.moves = moves + 1;
    this.events.returned(this.#remove(id));
  }

  #remove(id: number): PooledCall {
    const { call, grace } = this.#calls.get(id) as Running;
    clearTimeout(grace);
    this.#calls.delete(id);
    return call;
  }

  #answered(id: number, result: Result): void {
    this.#abandoned.delete(id);
    const running = this.#calls.get(id);
    if (!running) return;
    const { started } = running;
    this.#remove(id).end(started === undefined ? result : { type: 'aborted', started });
    this.#endIfSpent();
  }

  async #serve({ id, number, name, argument }: RequestMessage): Promise<void> {
    try {
      const serve = this.#calls.get(id)?.call.requests?.[name];
      if (!serve) throw new Error(`${name} was called after its step had ended.`);
      this.thread.send({ type: 'reply', id, number, value: await serve(argument) });
    } catch (error) {
      this.thread.send({ type: 'reply', id, number, error: { message: messageOf(error), kind: Object(error).kind } });
    }
  }

  #endIfSpent(): void {
    if (this.isIdle && this.isRetiring) this.thread.end({ cause: 'would not stop' });
  }

  #abort(id: number, running: Running): void {
    const { stop } = running.call;
    running.started = !this.thread.withdraw(id);
    if (!running.started && !(running.wasHeard() && this.thread.isLoading)) {
      this.#remove(id).end(keptWaiting(stop, false));
      this.#endIfSpent();
      return;
    }
    const reason = stop.reason instanceof Deadline ? stop.reason.message : undefined;
    const wasHeard = this.thread.send({ type: 'abort', id, reason });
    running.grace = setTimeout(() => this.#giveUp(id, running, wasHeard()), GRACE_MS);
  }

  #giveUp(id: number, { call, started = true }: Running, isResponsive: boolean): void {
    const holder = this.thread.running;
    if (!isResponsive && (holder === id || !this.#calls.has(holder))) {
      this.thread.end({ cause: 'would not stop' });
      return;
    }
    // The thread works, for other calls at least, and ending it now would cut those off.
    this.#remove(id);
    this.#abandoned.add(id);
    this.#endIfSpent();
    call.end(isResponsive ? { type: 'aborted', started } : keptWaiting(call.stop, started));
  }

  #died({ cause, running, ofMemory }: Death): void {
    this.events.closed();
    const calls = [...this.#calls].map(([id, { call, started, wasHeard }]) => {
      this.#remove(id);
      return { id, call, isAborted: started !== undefined, started: started ?? !this.thread.withdraw(id), wasHeard };
    });
    const wasAbandoned = this.#abandoned.has(running);
    const isKnown = wasAbandoned || calls.some(({ id }) => id === running);
    const couldBeAnother = this.isRetiring || calls.some(({ id, started }) => started && id !== running);
    for (const { id, call, isAborted, started, wasHeard } of calls) {
      const isCulprit = id === running && !(ofMemory && couldBeAnother);
      if (isCulprit || (call.alone && wasHeard()) || !this.thread.isUp) {
        this.events.harmedThread(call);
        call.end(isAborted ? { type: 'aborted', started } : { type: 'fatal', cause, started });
      } else if (!started && !isAborted && id !== running) {
        this.events.returned(call);
      } else {
        const isSuspect = id === running || !isKnown;
        if (isSuspect) this.events.suspected(call);
        const who = isSuspect ? 'A function' : 'Another function';
        call.end({ type: 'cutOff', cause: `${who} in its thread ${cause}`, started });
      }
    }
  }
}

/** For a call that was aborted while it could not get on. If that was its timeout, the time was not its own. */
export function keptWaiting({ reason }: Stop, started: boolean): Ending {
  if (!(reason instanceof Deadline)) return { type: 'aborted', started };
  return { type: 'cutOff', cause: 'Its thread was busy with other work until its timeout', started };
}
