import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Feed } from './database.ts';
import { CorruptDatabase } from './errors.ts';

export type Topic =
  | 'run'
  | 'mutation'
  | 'escalation'
  | 'deadLetter'
  | 'breaker'
  | 'request'
  | 'task'
  | 'event'
  | 'woken'
  | 'replay'
  | 'token'
  | 'rollCall'
  | 'present'
  | 'probe';

/** Says only what to read again: the tables hold the truth. One change may be told twice. */
export interface Change {
  topic: Topic;
  id: string;
}

export type Listener = (change: Change) => void;

export interface Changes {
  /** Hears every process's changes from now on. It does not keep this process alive. */
  subscribe(listener: Listener): () => void;
  /** Call it once the change is stored. Commits publish their own. */
  publish(change: Change): void;
}

/** A change that nobody listens for. */
export const PROBE: Change = { topic: 'probe', id: '' };

/** How long a change stays in its table for other processes to read. */
export const CHANGE_LIFE_MS = 10 * 60_000;
const RESEND_MS = 250;

export class ChangeHub implements Changes {
  readonly #listeners = new Set<{ listener: Listener }>();
  readonly #unsent = new Map<string, Change>();
  #sending?: Promise<void>;
  #stopListening?: () => void;
  #closed = false;

  constructor(private readonly feed: Feed) {}

  subscribe(listener: Listener): () => void {
    const entry = { listener };
    if (!this.#closed) this.#stopListening ??= this.feed.listen((changes) => this.deliver(changes));
    this.#listeners.add(entry);
    return () => {
      this.#listeners.delete(entry);
      if (this.#listeners.size === 0) this.#stop();
    };
  }

  publish(change: Change): void {
    this.#unsent.set(`${change.topic} ${change.id}`, change);
    this.#sending ??= this.#send();
    this.deliver([change]);
  }

  /** Tells this process's listeners only. */
  deliver(changes: Change[]): void {
    for (const change of changes) {
      for (const { listener } of this.#listeners) {
        try {
          listener(change);
        } catch (error) {
          // The writer's work is stored, and the other listeners are still owed the news.
          process.emitWarning(`A listener failed on ${change.topic} ${change.id}: ${error}`);
        }
      }
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#stop();
    await this.#sending;
  }

  #stop(): void {
    this.#stopListening?.();
    this.#stopListening = undefined;
  }

  async #send(): Promise<void> {
    while (this.#unsent.size > 0) {
      await nextTurn();
      const entries = [...this.#unsent];
      this.#unsent.clear();
      try {
        await this.feed.send(entries.map(([, change]) => change));
      } catch (error) {
        if (this.#closed || error instanceof CorruptDatabase) break;
        for (const [key, change] of entries) this.#unsent.set(key, change);
        await sleep(RESEND_MS);
      }
    }
    this.#sending = undefined;
  }
}
