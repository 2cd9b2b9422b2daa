import { once } from 'node:events';

const lastInLine = new Map<string, Promise<unknown>>();

/** Does the work once all that came before it under this name have ended. It rejects if it is aborted while it waits. */
export async function inTurn<T>(name: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  const before = lastInLine.get(name);
  const result = (async (): Promise<T> => {
    if (before && !signal.aborted) await Promise.race([before, once(signal, 'abort')]);
    signal.throwIfAborted();
    return work();
  })();
  const ended: Promise<unknown> = Promise.allSettled([before, result]).then(
    () => lastInLine.get(name) === ended && lastInLine.delete(name),
  );
  lastInLine.set(name, ended);
  return result;
}
