import { setImmediate as settled } from 'node:timers/promises';

interface Timer {
  at: number;
  callback?: () => void;
}

/** Virtual time. One timer fires at a time, and all that follows from it happens before the next. */
export class Timeline {
  now = Date.UTC(2030, 0);
  /** The next to fire is last. */
  readonly #timers: Timer[] = [];

  after(delayMs: number, callback: () => void): () => void {
    const timer: Timer = { at: this.now + Math.max(0, Math.ceil(delayMs)), callback };
    this.#timers.splice(this.#timers.findLastIndex(({ at }) => at > timer.at) + 1, 0, timer);
    return () => {
      timer.callback = undefined;
    };
  }

  /** Lets that much time pass, or less if `isOver` says so. */
  async pass(durationMs: number, isOver: () => boolean): Promise<void> {
    const end = this.now + durationMs;
    await settled();
    while (!isOver() && this.#timers.length > 0 && this.#timers.at(-1).at <= end) {
      const { at, callback } = this.#timers.pop();
      if (!callback) continue;
      this.now = at;
      callback();
      await settled();
    }
    if (!isOver()) this.now = end;
  }
}
