import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { callersCopy, type Runtime, type RunView, runView, type Store } from '@reweave/runtime';
import { readRun } from '../read-run.ts';

/** Reading a run costs time in proportion to its size, so a watcher does not read it after every step. */
const PAUSE_MS = 25;

export type Rested = Runtime['runs']['rested'];

export async function* watchRun(store: Store, rested: Rested, id: string): AsyncGenerator<RunView> {
  let hasChanged = true;
  let isOver = false;
  let last: RunView | undefined;
  const unsubscribe = store.changes.subscribe((change) => {
    hasChanged ||= change.topic === 'run' && change.id === id;
  });
  const left = new AbortController();
  // Waiting for it takes the run over if its owner dies, and ends if the runtime is closed.
  const rest = rested(id, left.signal);
  void Promise.allSettled([rest]).then(() => {
    isOver = true;
  });
  async function* read(): AsyncGenerator<RunView> {
    const run = runView(await readRun(store, id));
    if (isDeepStrictEqual(run, last)) return;
    last = run;
    yield callersCopy(run);
  }
  try {
    for (; !isOver; await sleep(PAUSE_MS)) {
      if (!hasChanged) continue;
      hasChanged = false;
      yield* read();
    }
    await rest;
    yield* read();
  } finally {
    left.abort();
    unsubscribe();
  }
}
