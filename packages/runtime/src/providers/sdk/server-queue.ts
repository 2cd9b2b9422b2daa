/** Requests that leave this close together may reach the server in either order. */
const REORDERING_MS = 1_000;

export interface QueuePlace {
  /** Data has come for this request. */
  served(): void;
  leave(): void;
}

/**
 * The requests that one provider has not begun to answer. A server that does one at a time is silent to them while it
 * answers those ahead, and that is no fault. Answers to later requests excuse nothing.
 */
export class ServerQueue {
  readonly #waiting = new Set<{ sentAt: number; onProgress(): void }>();

  join(onProgress: () => void): QueuePlace {
    const request = { sentAt: performance.now(), onProgress };
    this.#waiting.add(request);
    const leave = (): void => void this.#waiting.delete(request);
    return {
      leave,
      served: () => {
        leave();
        for (const other of this.#waiting) if (request.sentAt <= other.sentAt + REORDERING_MS) other.onProgress();
      },
    };
  }
}
