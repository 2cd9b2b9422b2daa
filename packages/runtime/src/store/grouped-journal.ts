import { setImmediate as nextTurn } from 'node:timers/promises';
import { signHead } from './chain.ts';
import type { Change } from './changes.ts';
import { type Commit, changesOf } from './commit.ts';
import type { Database } from './database.ts';
import { isUnavailable } from './errors.ts';
import type { CommitResult, Journal } from './journal.ts';

/** Bounds how long one transaction holds the lock and the event loop. */
const GROUP_SIZE = 256;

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

  async idle(): Promise<void> {
    await this.#draining;
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0) {
      await nextTurn();
      const group = this.#waiting.splice(0, GROUP_SIZE).flatMap((waiter) => this.#take(waiter));
      if (group.length > 0) await this.#write(group);
    }
    this.#draining = undefined;
  }

  #take({ take, resolve, reject }: Waiter): Taken[] {
    try {
      const commit = take();
      if (this.signingKey) commit.run.headSignature = signHead(this.signingKey, commit.run.id, commit.head);
      return [{ commit, resolve, reject }];
    } catch (error) {
      reject(error);
      return [];
    }
  }

  async #write(group: Taken[]): Promise<void> {
    const commits = group.map(({ commit }) => commit);
    try {
      const results = await this.database.commit(commits);
      for (const [index, result] of results.entries()) group[index]?.resolve(result);
      this.announce(changesOf(commits, results));
    } catch (error) {
      if (isUnavailable(error) || group.length === 1) for (const { reject } of group) reject(error);
      // One run's bad commit must not fail the others.
      else for (const taken of group) await this.#write([taken]);
    }
  }
}
