export const MAILBOX_CAPACITY = 5000;

/** What one subscriber has yet to be sent: the latest state of each record, in the order in which they first changed. */
export class Mailbox<Value> implements AsyncIterableIterator<Value> {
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
    if (this.#unsent.size <= MAILBOX_CAPACITY) return;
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

/** What a generator makes of a mailbox. One that waits for mail would not see `return` until that wait ended. */
export function readFrom<Value>(
  mailbox: Pick<Mailbox<unknown>, 'return'>,
  reader: AsyncGenerator<Value, undefined>,
): AsyncIterableIterator<Value> {
  return {
    next: () => reader.next(),
    return: () => mailbox.return().then(() => reader.return(undefined)),
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}
