import { FairQueue } from '../../fair-queue.ts';

/** Bounds the calls in flight to one provider. Workflows whose calls wait take turns, and each one's are served in order. */
export class Slots {
  /** When any of these calls last heard from the provider, which tells a busy one from one that hangs. */
  heardAt = 0;
  #free: number;
  readonly #waiting = new FairQueue<() => void>();

  constructor(size: number) {
    this.#free = size;
  }

  /** Resolves with whether a slot was taken, which it is not if the signal is aborted first. */
  async take(signal: AbortSignal, workflow = ''): Promise<boolean> {
    if (signal.aborted) return false;
    if (this.#free > 0) {
      this.#free -= 1;
      return true;
    }
    return new Promise((resolve) => {
      const serve = (): void => resolve(true);
      this.#waiting.add(workflow, serve);
      signal.addEventListener('abort', () => this.#waiting.delete(workflow, serve) && resolve(false), { once: true });
    });
  }

  give(): void {
    const next = this.#waiting.shift();
    if (next) next();
    else this.#free += 1;
  }
}
