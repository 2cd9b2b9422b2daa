import { setImmediate as nextTurn } from 'node:timers/promises';
import { signHead } from './chain.ts';
import type { Change } from './changes.ts';
import { type Commit, changesOf } from './commit.ts';
import type { Database } from './database.ts';
import { isUnavailable } from './errors.ts';
import type { CommitResult, Journal } from './journal.ts';
import { textLength } from './statements.ts';

/** These bound how long one transaction holds the lock and the event loop, and how much is in memory twice. */
const GROUP_SIZE = 256;
const GROUP_TEXT = 16 * 2 ** 20;
/** Longer than a waiting run's pause between tries. */
const FAULT_LASTS_MS = 2000;

interface Waiter {
  take: () => Commit;
  resolve: (result: CommitResult) => void;
  reject: (error: unknown) => void;
}

type Taken = Omit<Waiter, 'take'> & { commit: Commit };

/** Puts the commits of one turn of the event loop, and those that gather while it is written, in one transaction. */
export class GroupedJournal implements Journal {
  readonly #waiting: Waiter[] = [];
  #draining?: Promise<void>;
  #failedAt = -Infinity;

  constructor(
    private readonly database: Database,
    private readonly announce: (changes: Change[]) => void,
    private readonly signingKey?: string,
  ) {}

  commit(take: () => Commit): Promise<CommitResult> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ take, resolve, reject });
      this.#draining ??= this.#drain();
    });
  }

  /** Whether the database has just refused a commit. */
  get isFailing(): boolean {
    return performance.now() - this.#failedAt < FAULT_LASTS_MS;
  }

  async idle(): Promise<void> {
    await this.#draining;
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0) {
      await nextTurn();
      const group = this.#gather();
      if (group.length > 0) await this.#write(group);
    }
    this.#draining = undefined;
  }

  #gather(): Taken[] {
    const group: Taken[] = [];
    for (let length = 0; this.#waiting.length > 0 && group.length < GROUP_SIZE && length < GROUP_TEXT; ) {
      const taken = this.#take(this.#waiting.shift() as Waiter);
      if (!taken) continue;
      group.push(taken);
      length += textLength(taken.commit.rows.Event) + textLength(taken.commit.rows.Value);
    }
    return group;
  }

  #take({ take, resolve, reject }: Waiter): Taken | undefined {
    try {
      const commit = take();
      if (this.signingKey) commit.run.headSignature = signHead(this.signingKey, commit.run.id, commit.head);
      return { commit, resolve, reject };
    } catch (error) {
      reject(error);
      return undefined;
    }
  }

  async #write(group: Taken[]): Promise<void> {
    const commits = group.map(({ commit }) => commit);
    try {
      const results = await this.database.commit(commits);
      for (const [index, result] of results.entries()) group[index]?.resolve(result);
      this.announce(changesOf(commits, results));
    } catch (error) {
      if (isUnavailable(error)) this.#failedAt = performance.now();
      if (isUnavailable(error) || group.length === 1) for (const { reject } of group) reject(error);
      // One run's bad commit must not fail the others.
      else for (const taken of group) await this.#write([taken]);
    }
  }
}
