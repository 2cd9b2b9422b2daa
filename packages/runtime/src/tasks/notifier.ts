import type { Store } from '../store/index.ts';

export interface Watch {
  /** Resolves at the next notice, at once if there was one since the last call, or else after the time or on abort. */
  next(timeoutMs: number, signal: AbortSignal): Promise<void>;
  close(): void;
}

/** Wakes those who wait on a task or a queue, in any process. Watch first and look second, and no notice is missed. */
export class TaskNotifier {
  readonly #changes: Store['changes'];
  readonly #listeners = new Map<string, Set<() => void>>();
  #unsubscribe?: () => void;

  constructor(changes: Store['changes']) {
    this.#changes = changes;
  }

  notify(key: string): void {
    this.#changes.publish({ topic: 'task', id: key });
  }

  watch(key: string): Watch {
    let notified = false;
    let wake: (() => void) | undefined;
    const close = this.#listen(key, () => {
      notified = true;
      wake?.();
    });
    const next = async (timeoutMs: number, signal: AbortSignal): Promise<void> => {
      if (!notified && !signal.aborted) {
        await new Promise<void>((resolve) => {
          const done = (): void => {
            clearTimeout(timer);
            signal.removeEventListener('abort', done);
            resolve();
          };
          const timer = setTimeout(done, timeoutMs);
          signal.addEventListener('abort', done);
          wake = done;
        });
      }
      notified = false;
    };
    return { next, close };
  }

  #listen(key: string, listener: () => void): () => void {
    this.#unsubscribe ??= this.#changes.subscribe(({ topic, id }) => {
      if (topic === 'task') for (const listener of this.#listeners.get(id) ?? []) listener();
    });
    const listeners = this.#listeners.get(key) ?? new Set();
    this.#listeners.set(key, listeners.add(listener));
    return () => {
      listeners.delete(listener);
      if (listeners.size === 0) this.#listeners.delete(key);
      if (this.#listeners.size > 0) return;
      this.#unsubscribe?.();
      this.#unsubscribe = undefined;
    };
  }
}

export const queueKey = (queue: string): string => `queue/${queue}`;
export const taskKey = (id: string): string => `task/${id}`;
