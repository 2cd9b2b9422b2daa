import { type Circuit, NEW_CIRCUIT, withProbe } from '@reweave/engine';
import { Mutex } from 'async-mutex';
import { type BreakerRow, readBreaker, writeBreaker } from '../store/breakers.ts';
import { CorruptDatabase, type Store } from '../store/index.ts';
import { timerMs } from '../timers.ts';
import { CircuitBreaker, type CircuitBreakerOptions, type CircuitChange } from './circuit-breaker.ts';

/** A live process renews its probe, as a slow answer is no failure, but not for longer than this. */
const LONGEST_PROBE_MS = 10 * 60_000;
const RENEWALS_PER_TIMEOUT = 3;
const RETRY_MS = 1_000;

function stepsFrom(start: Circuit, changes: CircuitChange[]): Circuit[] {
  const steps: Circuit[] = [];
  for (const change of changes) steps.push(change(steps.at(-1) ?? start));
  return steps;
}

/**
 * A breaker that processes share. A change takes effect here at once and is written behind. If another process wrote
 * first, the changes are made again on top of its row. While the store is unavailable they wait, and still hold here.
 */
export class StoredBreaker extends CircuitBreaker {
  readonly #store: Store;
  #row: BreakerRow;
  readonly #pending: CircuitChange[] = [];
  readonly #mutex = new Mutex();
  #ownProbe?: { id: string; renewUntil: number };
  #timer?: NodeJS.Timeout;
  #retry?: NodeJS.Timeout;
  #isClosed = false;

  constructor(store: Store, row: BreakerRow, options: CircuitBreakerOptions) {
    super(options);
    this.#store = store;
    this.#row = row;
    this.#rebase(row);
  }

  /** Gives it a row though nothing has happened to it. */
  list(): void {
    if (this.#row.version === 0 && this.#pending.length === 0) this.apply((circuit) => ({ ...circuit }));
  }

  /** Resolves once the changes so far are stored. Rejects if the store is unavailable. */
  save(): Promise<void> {
    return this.#mutex.runExclusive(async () => {
      while (this.#pending.length > 0) {
        const steps = stepsFrom(this.#row.circuit, this.#pending);
        const written = await writeBreaker(this.#store.database, this.#row, steps);
        if (written) this.#pending.splice(0, steps.length);
        this.#rebase(written ?? (await this.#read()));
        if (written) this.#store.changes.publish({ topic: 'breaker', id: written.ref.id });
      }
    });
  }

  refresh(): Promise<void> {
    return this.#mutex.runExclusive(async () => this.#rebase(await this.#read()));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    clearTimeout(this.#retry);
    await Promise.allSettled([this.save()]);
  }

  protected override holdProbe(id: string): void {
    this.#ownProbe = { id, renewUntil: performance.now() + LONGEST_PROBE_MS };
    super.holdProbe(id);
  }

  protected override apply(change: CircuitChange): void {
    const next = change(this.current);
    if (next === this.current) return;
    // Where changes are waiting already, the save that is under way or the retry takes this one along.
    if (this.#pending.push(change) === 1) this.#saveInTime();
    this.adopt(next);
  }

  protected override adopt(circuit: Circuit): void {
    super.adopt(circuit);
    this.#setTimer();
  }

  #saveInTime(): void {
    if (this.#isClosed) return;
    this.save().catch((error) => {
      if (error instanceof CorruptDatabase) return;
      clearTimeout(this.#retry);
      this.#retry = setTimeout(() => this.#saveInTime(), RETRY_MS).unref();
    });
  }

  async #read(): Promise<BreakerRow> {
    const { ref } = this.#row;
    return (await readBreaker(this.#store.database, ref.id)) ?? { ref, version: 0, circuit: NEW_CIRCUIT };
  }

  #rebase(row: BreakerRow): void {
    this.#row = row;
    this.adopt(stepsFrom(row.circuit, this.#pending).at(-1) ?? row.circuit);
  }

  /** A transition that time brings is stored when it falls due, so that watchers see it with no traffic. */
  #setTimer(): void {
    clearTimeout(this.#timer);
    const { probeAt, probeId, probeExpiresAt, changedAt } = this.current;
    const dueAt = probeAt ?? probeExpiresAt;
    if (dueAt === undefined || this.#isClosed) return;
    const own = this.#ownProbe;
    const renews = own !== undefined && own.id === probeId && performance.now() < own.renewUntil;
    const delayMs = renews
      ? this.policy.probeTimeoutMs / RENEWALS_PER_TIMEOUT
      : dueAt - Math.max(Date.now(), changedAt);
    const onTime = (): void => {
      if (renews) this.#renew(own.id);
      this.catchUp();
      this.#setTimer();
    };
    this.#timer = setTimeout(onTime, timerMs(delayMs)).unref();
  }

  #renew(id: string): void {
    const now = Date.now();
    this.apply((circuit) => (circuit.probeId === id ? withProbe(circuit, id, now, this.policy) : circuit));
  }
}
