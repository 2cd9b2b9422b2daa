import type { RunState } from '@reweave/engine';
import { type Batch, type Commit, type CommitResult, isUnavailable, prepareCommit } from '../store/index.ts';
import { sleep } from './clock.ts';
import { type Effectful, isUnsafe } from './flights.ts';
import type { RunServices } from './services.ts';

const RETRY_COMMIT_MS = 250;

/** The right to write a run, and where its chain ends. A new run has an origin instead of a head. */
export type Ownership = Pick<Batch, 'fence' | 'head' | 'origin'>;

/** `released`: the run is at rest, or has been handed over. `lost`: what was not stored by then never happened. */
export type DriverEnding = 'released' | 'duplicate' | 'lost';

/** What has been decided and not yet stored. */
export interface Pending extends Pick<Batch, 'events' | 'answers' | 'observations' | 'release'> {
  commands: Effectful[];
  waiters: ((isStored: boolean) => void)[];
}

/** What a commit needs of the driver that made it. */
export interface CommitDriver {
  state: RunState;
  /** When the run next needs an owner, if this one can let it go with what is pending. */
  release(): Batch['release'];
  /** The requests to models, and their replies, since the last call. */
  takeExchanges(): Batch['exchanges'];
  /** What led to the command is stored. */
  carryOut(command: Effectful): void;
  /** May be called more than once. The first ending counts. */
  end(ending: DriverEnding, error?: unknown): void;
}

const nothingPending = (): Pending => ({
  events: [],
  answers: [],
  observations: [],
  commands: [],
  waiters: [],
});

/** Stores a run's decisions in order, one commit at a time, and holds each command back until its commit is stored. */
export class CommitLine {
  pending = nothingPending();
  #isDirty = false;
  #isFlushing = false;
  #isOpen = true;
  #isCut = false;

  constructor(
    private readonly services: RunServices,
    private readonly driver: CommitDriver,
    private ownership: Ownership,
  ) {}

  /** False from the moment that it lets the run go, though that commit may still be on its way. */
  get isOpen(): boolean {
    return this.#isOpen;
  }

  schedule(): void {
    this.#isDirty = true;
    if (!this.#isFlushing && this.#isOpen) this.#flush().catch((error) => this.driver.end('lost', error));
  }

  /** Resolves with whether all that has been decided so far was stored. */
  stored(): Promise<boolean> {
    if (!this.#isOpen) return Promise.resolve(false);
    return new Promise((resolve) => {
      this.pending.waiters.push(resolve);
      this.schedule();
    });
  }

  /** Nothing more is stored or carried out. */
  cut(): void {
    this.#isOpen = false;
    this.#isCut = true;
    for (const waiter of this.pending.waiters.splice(0)) waiter(false);
  }

  async #flush(): Promise<void> {
    this.#isFlushing = true;
    while (this.#isDirty && this.#isOpen) {
      let taken: { pending: Pending; commit: Commit } | undefined;
      let result: CommitResult | undefined;
      try {
        result = await this.#commit(() => {
          taken ??= this.#take();
          return taken.commit;
        });
      } finally {
        for (const waiter of taken?.pending.waiters ?? []) waiter(result === 'stored');
      }
      if (result !== 'stored' || !taken) return this.driver.end(result === 'duplicate' ? result : 'lost');
      this.ownership = { fence: this.ownership.fence, head: taken.commit.head };
      if (!this.#isCut) for (const command of taken.pending.commands) this.driver.carryOut(command);
      if (taken.pending.release) return this.driver.end('released');
    }
    this.#isFlushing = false;
  }

  #take(): { pending: Pending; commit: Commit } {
    if (this.#isCut) throw new Error('The state in memory is not to be trusted.');
    const { pending, driver } = this;
    const { events, answers, observations } = pending;
    pending.release = driver.release();
    const commit = prepareCommit({
      state: driver.state,
      events,
      answers,
      observations,
      release: pending.release,
      durable: pending.commands.some(isUnsafe),
      exchanges: driver.takeExchanges(),
      ...this.ownership,
    });
    // By the run's own clock, from which its next owner goes on.
    commit.run.updatedAt = this.services.clock.now();
    this.pending = nothingPending();
    this.#isDirty = false;
    this.#isOpen = pending.release === undefined;
    return { pending, commit };
  }

  /** A full disk or a locked database holds the run until it clears. Only a run that is not stored yet is refused. */
  async #commit(take: () => Commit): Promise<CommitResult> {
    const { store, clock, log } = this.services;
    for (let tries = 1; ; tries += 1) {
      try {
        return await store.journal.commit(take);
      } catch (error) {
        if (!isUnavailable(error) || this.ownership.origin) throw error;
        if (tries === 1)
          log.warn({ runId: this.driver.state.head.id }, `The run waits for its store. ${(error as Error).message}`);
        await sleep(clock, RETRY_COMMIT_MS);
      }
    }
  }
}
