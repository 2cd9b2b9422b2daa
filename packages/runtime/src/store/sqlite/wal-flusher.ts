import { open } from 'node:fs/promises';

/** About a tenth of what lies between two checkpoints. */
const EVENTS_A_FLUSH = 128;

/**
 * A checkpoint begins by syncing the WAL, and the driver is synchronous, so the event loop would stand still until all of
 * that was on the disk. This sends it there beforehand, from another thread. No guarantee rests on it.
 */
export class WalFlusher {
  #unflushed = 0;
  #flushing?: Promise<void>;

  constructor(private readonly database: string) {}

  noteWritten(events: number): void {
    this.#unflushed += events;
    if (this.#flushing || this.#unflushed < EVENTS_A_FLUSH) return;
    this.#unflushed = 0;
    this.#flushing = this.#flush()
      // SQLite's own sync meets the same fault, and reports it.
      .catch(() => {})
      .finally(() => (this.#flushing = undefined));
  }

  async idle(): Promise<void> {
    await this.#flushing;
  }

  /** Closing a file drops the process's locks on it. SQLite holds some on the database and its index, and none on the WAL. */
  async #flush(): Promise<void> {
    const wal = await open(`${this.database}-wal`, 'r+');
    await wal.datasync().finally(() => wal.close());
  }
}
