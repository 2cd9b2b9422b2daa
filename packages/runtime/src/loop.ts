import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Logger } from 'pino';
import { CorruptDatabase } from './store/errors.ts';

const AFTER_FAILURE_MS = 1000;

export interface Loop {
  /** Has it make another pass as soon as it can. */
  wake(): void;
  /** Waits for the pass in progress, whose signal is aborted. */
  close(): Promise<void>;
}

/** Repeats `pass`, which gives the delay before the next. Only a corrupt database ends it early. It does not keep the process alive. */
export function startLoop(name: string, log: Logger, pass: (signal: AbortSignal) => Promise<number>): Loop {
  const closing = new AbortController();
  let wake = (): void => {};
  const run = async (): Promise<void> => {
    while (!closing.signal.aborted) {
      const { promise: due, resolve } = withResolver();
      wake = resolve;
      const delayMs = await pass(closing.signal).catch((error) => {
        if (error instanceof CorruptDatabase) {
          log.error(`${name} has stopped: ${error.message}`);
          closing.abort();
        } else {
          log.warn(`${name} will be tried again: ${error.message}`);
        }
        return AFTER_FAILURE_MS;
      });
      const timer = setTimeout(resolve, delayMs).unref();
      await due;
      clearTimeout(timer);
      // The driver is synchronous, so a loop that is always awake would let no timer fire.
      await nextTurn();
    }
  };
  const running = run();
  return {
    wake: () => wake(),
    close() {
      closing.abort();
      wake();
      return running;
    },
  };
}

function withResolver(): { promise: Promise<void>; resolve: () => void } {
  let resolve = (): void => {};
  const promise = new Promise<void>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}
