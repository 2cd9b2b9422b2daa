/**
 * Tells work to end, as an `AbortController` does. In Node 20 a signal costs a twentieth of all that a short step does,
 * so one is made only for work that asks for it.
 */
export class Stop {
  aborted = false;
  reason: unknown;
  #listeners: (() => void)[] = [];
  #signal?: AbortSignal;

  /** One that only the signal aborts. */
  static following(signal: AbortSignal): Stop {
    const stop = new Stop();
    stop.#signal = signal;
    if (signal.aborted) stop.abort(signal.reason);
    else signal.addEventListener('abort', () => stop.abort(signal.reason), { once: true });
    return stop;
  }

  get signal(): AbortSignal {
    if (this.#signal) return this.#signal;
    const controller = new AbortController();
    if (this.aborted) controller.abort(this.reason);
    else this.listen(() => controller.abort(this.reason));
    this.#signal = controller.signal;
    return this.#signal;
  }

  /** The first reason counts. */
  abort(reason?: unknown): void {
    if (this.aborted) return;
    this.aborted = true;
    this.reason = reason;
    for (const listener of this.#listeners) listener();
  }

  /** Hears of an abort from now on, until the function that it returns is called. */
  listen(listener: () => void): () => void {
    this.#listeners.push(listener);
    return () => {
      this.#listeners = this.#listeners.filter((other) => other !== listener);
    };
  }
}
