import { type Ending, keptWaiting, Lane, type PooledCall } from './lane.ts';

const LOOK_MS = 50;

// The places for threads, each of which is started when it is first needed.
const HOMES = ['home 1', 'home 2', 'home 3'];
/** For calls whose home is held by a function of another run. */
const SPARES = ['spare 1', 'spare 2'];
/** For calls whose home is held by another workflow, whose own calls may fill the spares. */
const RESERVE = 'reserve';
/** For functions that have brought a thread down, until they next return. */
const APART = ['apart 1', 'apart 2'];
/** For one call at a time that may have done so. */
const ALONE = ['alone 1', 'alone 2'];
/** Threads that have left their place, and are ended once their last wanted call is over. */
const MOST_RETIRING = 6;
const MOST_SUSPECTS = 10_000;
/** In place of a stamp, for a module of which the threads may have more than one version. */
const MIXED = 'mixed';

const functionOf = ({ file, name }: PooledCall): string => `${file}#${name}`;
const stepOf = ({ context }: PooledCall): string => `${context.runId} ${context.nodeId}`;

/**
 * The threads in which one tenant's functions run. The calls of a module, and the modules of a workflow, share a thread
 * and so their state, until a function harms it.
 */
export class CallThreads {
  readonly #places = new Map<string, Lane>();
  readonly #lanes = new Set<Lane>();
  /** By module, and by workflow. */
  readonly #homes = new Map<string, string>();
  /** By file, the version that a thread may have loaded. */
  readonly #stamps = new Map<string, string>();
  readonly #culprits = new Set<string>();
  readonly #suspects = new Set<string>();
  readonly #waiting = new Set<PooledCall>();
  #homesGiven = 0;
  #timer: NodeJS.Timeout | undefined;

  /** `onStray` hears of an error that a function throws from a timer, or a promise that it drops. */
  constructor(private readonly onStray: (description: string) => void) {}

  run(order: Omit<PooledCall, 'end'>): Promise<Ending> {
    const { stop } = order;
    return new Promise((resolve) => {
      if (stop.aborted) return resolve({ type: 'aborted', started: false });
      const unlisten = stop.listen(() => call.onAbort?.());
      const end = (ending: Ending): void => {
        unlisten();
        if (ending.type === 'returned') this.#clearSuspicion(call);
        resolve(ending);
        if (call.alone) queueMicrotask(() => this.#placeWaiting());
      };
      const call: PooledCall = Object.assign(order, { end });
      this.#noteVersions(call);
      this.#watch();
      this.#place(call);
    });
  }

  /** Ends the threads, and whatever their functions have left running. */
  close(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    for (const { thread } of this.#lanes) thread.end({ cause: 'was stopped by a shutdown' });
  }

  /** A thread can load a call's own module again, but keeps the first version of whatever is imported. */
  #noteVersions({ file, stamp, imports }: PooledCall): void {
    const last = this.#stamps.get(file);
    if (last !== stamp && !imports.has(file)) this.#stamps.set(file, last === undefined ? stamp : MIXED);
    for (const [imported, wanted] of imports) {
      const loaded = this.#stamps.get(imported);
      if (loaded === wanted) continue;
      this.#stamps.set(imported, wanted);
      if (loaded !== undefined) for (const lane of this.#lanes) lane.isOutdated = true;
    }
  }

  #clearSuspicion(call: PooledCall): void {
    if (this.#culprits.size > 0) this.#culprits.delete(functionOf(call));
    if (call.alone) this.#suspects.delete(stepOf(call));
  }

  #place(call: PooledCall): void {
    call.alone = this.#suspects.size > 0 && this.#suspects.has(stepOf(call));
    const isApart = this.#culprits.size > 0 && this.#culprits.has(functionOf(call));
    for (const place of call.alone ? ALONE : isApart ? APART : this.#placesFor(call)) {
      const lane = this.#laneAt(place);
      if (call.alone ? lane.isIdle && !lane.isOutdated : lane.accepts(call)) {
        lane.start(call);
        return;
      }
    }
    this.#wait(call);
  }

  #wait(call: PooledCall): void {
    this.#waiting.add(call);
    call.onAbort = () => {
      this.#waiting.delete(call);
      call.end(keptWaiting(call.stop, false));
    };
  }

  #placeWaiting(): void {
    const calls = [...this.#waiting];
    this.#waiting.clear();
    for (const call of calls) this.#place(call);
  }

  #placesFor(call: PooledCall): string[] {
    const home = this.#homeOf(call);
    const holder = this.#places.get(home)?.holder;
    return holder && holder.workflow !== call.workflow ? [home, RESERVE, ...SPARES] : [home, ...SPARES];
  }

  #homeOf({ file, workflow }: PooledCall): string {
    const home =
      this.#homes.get(file) ?? this.#homes.get(workflow) ?? (HOMES[this.#homesGiven++ % HOMES.length] as string);
    this.#homes.set(file, home).set(workflow, home);
    return home;
  }

  #laneAt(place: string): Lane {
    const present = this.#places.get(place);
    const isSpent = present?.isRetiring || present?.isOutdated;
    if (present && (!isSpent || this.#lanes.size - this.#places.size >= MOST_RETIRING)) return present;
    const lane = new Lane({
      returned: (call) => this.#wait(call),
      harmedThread: (call) => this.#culprits.add(functionOf(call)),
      suspected: (call) => {
        if (this.#suspects.size >= MOST_SUSPECTS) this.#suspects.clear();
        this.#suspects.add(stepOf(call));
      },
      closed: () => {
        this.#lanes.delete(lane);
        if (this.#places.get(place) === lane) this.#places.delete(place);
      },
      strayed: this.onStray,
    });
    this.#places.set(place, lane);
    this.#lanes.add(lane);
    return lane;
  }

  /** The timer also keeps the process alive while a call is in flight. */
  #watch(): void {
    if (this.#timer) return;
    for (const { thread } of this.#lanes) thread.wake(performance.now());
    this.#timer = setInterval(() => this.#look(), LOOK_MS);
  }

  #look(): void {
    for (const lane of this.#lanes) {
      lane.look(performance.now());
      const hasLeft = ![...this.#places.values()].includes(lane);
      if ((hasLeft || lane.isOutdated) && lane.isIdle) lane.thread.end({ cause: 'was no longer needed' });
    }
    this.#placeWaiting();
    if (this.#waiting.size > 0 || [...this.#lanes].some((lane) => !lane.isIdle)) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }
}
