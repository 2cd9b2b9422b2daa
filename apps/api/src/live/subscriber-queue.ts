export const QUEUE_CAPACITY = 5000;

/** What one subscriber has yet to be sent: the latest state of each record, in the order in which they first changed. */
export class SubscriberQueue<Value> implements AsyncIterableIterator<Value> {
  readonly #unsent = new Map<string, Value>();
  #wake?: () => void;
  #closed = false;

  constructor(
    private readonly onOverflow: () => void,
    private readonly onClose: () => void,
  ) {}

  put(id: string, value: Value): void {
    if (this.#closed) return;
    this.#unsent.set(id, value);
    this.#wake?.();
    if (this.#unsent.size <= QUEUE_CAPACITY) return;
    this.onOverflow();
    void this.return();
  }

  async next(): Promise<IteratorResult<Value, undefined>> {
    while (!this.#closed) {
      for (const [id, value] of this.#unsent) {
        this.#unsent.delete(id);
        return { done: false, value };
      }
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    return { done: true, value: undefined };
  }

  /** Unlike a generator's, this ends a `next` that is waiting. */
  async return(): Promise<IteratorResult<Value, undefined>> {
    if (!this.#closed) this.onClose();
    this.#closed = true;
    this.#unsent.clear();
    this.#wake?.();
    return { done: true, value: undefined };
  }

  [Symbol.asyncIterator](): this {
    return this;
  }
}

/** A generator that reads a queue. `return` closes the queue first, or it would not take effect until the next value came. */
export function closingWith<Value>(
  queue: Pick<SubscriberQueue<unknown>, 'return'>,
  reader: AsyncGenerator<Value, undefined>,
): AsyncIterableIterator<Value> {
  return {
    next: () => reader.next(),
    return: () => queue.return().then(() => reader.return(undefined)),
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}
