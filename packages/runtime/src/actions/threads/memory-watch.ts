import { getHeapStatistics } from 'node:v8';
import type { Worker } from 'node:worker_threads';

/** Well under a thread's heap limit: one large allocation at that limit aborts the whole process. */
export const MOST_BYTES = Math.floor(getHeapStatistics().heap_size_limit / 3 / 2 ** 20) * 2 ** 20;

function bytesOutsideThisThread(): number {
  const { rss, heapTotal, external } = process.memoryUsage();
  return rss - heapTotal - external;
}

/**
 * Node cannot measure a thread that is busy, and does not limit its buffers. So a thread is charged with what the
 * process grows by while that thread is at work, and relieved of whatever the process gives back.
 */
export class MemoryWatch {
  #charged = 0;
  #bytes = bytesOutsideThisThread();
  #load: ReturnType<Worker['performance']['eventLoopUtilization']>;

  constructor(private readonly worker: Worker) {
    this.#load = worker.performance.eventLoopUtilization();
  }

  isExceeded(): boolean {
    const { utilization } = this.worker.performance.eventLoopUtilization(this.#load);
    this.#measure(utilization > 0.25);
    return this.#charged > MOST_BYTES;
  }

  resume(): void {
    this.#measure(false);
  }

  #measure(wasAtWork: boolean): void {
    const bytes = bytesOutsideThisThread();
    const growth = bytes - this.#bytes;
    if (wasAtWork || growth < 0) this.#charged = Math.max(0, this.#charged + growth);
    this.#bytes = bytes;
    this.#load = this.worker.performance.eventLoopUtilization();
  }
}
