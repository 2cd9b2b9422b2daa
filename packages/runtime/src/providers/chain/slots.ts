/** Bounds the calls in flight to one provider. Those that wait are served in order. */
export class Slots {
  /** When any of these calls last heard from the provider, which tells a busy one from one that hangs. */
  heardAt = 0;
  #free: number;
  readonly #waiting = new Set<() => void>();

  constructor(size: number) {
    this.#free = size;
  }

  /** Resolves with whether a slot was taken, which it is not if the signal is aborted first. */
  async take(signal: AbortSignal): Promise<boolean> {
    if (signal.aborted) return false;
    if (this.#free > 0) {
      this.#free -= 1;
      return true;
    }
    return new Promise((resolve) => {
      const serve = (): void => resolve(true);
      this.#waiting.add(serve);
      signal.addEventListener('abort', () => this.#waiting.delete(serve) && resolve(false), { once: true });
    });
  }

  give(): void {
    const [next] = this.#waiting;
    if (next && this.#waiting.delete(next)) next();
    else this.#free += 1;
  }
}
