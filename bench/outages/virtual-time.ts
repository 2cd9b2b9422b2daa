import { setImmediate as nextTurn } from 'node:timers/promises';

/** Lays fields over an object, and gives the function that puts back what was there. */
export function swap<Target extends object>(target: Target, fields: { [Key in keyof Target]?: unknown }): () => void {
  const before = Object.fromEntries(Object.keys(fields).map((key) => [key, target[key as keyof Target]]));
  Object.assign(target, fields);
  return () => void Object.assign(target, before);
}

interface Timer {
  dueMs: number;
  fire(): void;
  refresh(): Timer;
  unref(): Timer;
}

/** Stands in for `Date.now` and `setTimeout`. Time moves only when nothing is left to do at the present moment. */
export class VirtualTime {
  readonly #timers = new Set<Timer>();

  constructor(private nowMs: number) {}

  readonly now = (): number => this.nowMs;

  readonly setTimeout = (callback: (...args: unknown[]) => void, delayMs = 0, ...args: unknown[]): Timer => {
    const timer: Timer = {
      dueMs: 0,
      fire: () => callback(...args),
      refresh: () => {
        timer.dueMs = this.nowMs + Math.max(1, Math.ceil(delayMs));
        this.#timers.add(timer);
        return timer;
      },
      unref: () => timer,
    };
    return timer.refresh();
  };

  readonly clearTimeout = (timer: Timer): void => void this.#timers.delete(timer);

  async advanceTo(endMs: number): Promise<void> {
    for (;;) {
      await settled();
      const next = [...this.#timers].sort((a, b) => a.dueMs - b.dueMs)[0];
      if (!next || next.dueMs > endMs) break;
      this.#timers.delete(next);
      this.nowMs = next.dueMs;
      next.fire();
    }
    this.nowMs = endMs;
  }
}

/** SQLite is synchronous and the network is modelled, so all pending work is a promise or an immediate. */
async function settled(): Promise<void> {
  do await nextTurn();
  while (process.getActiveResourcesInfo().includes('Immediate'));
}
