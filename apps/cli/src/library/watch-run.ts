import { setTimeout as sleep } from 'node:timers/promises';
import { isAtRest, type Runtime, type RunView, runView } from '@reweave/runtime';
import { readRun } from '../read-run.ts';
import { given } from './given.ts';

/** Reading a run costs time in proportion to its size, so a watcher does not read it after every step. */
const PAUSE_MS = 25;

export async function* watchRun({ store, runs }: Runtime, id: string): AsyncGenerator<RunView> {
  let hasChanged = true;
  let isOver = false;
  const unsubscribe = store.changes.subscribe((change) => {
    hasChanged ||= change.topic === 'run' && change.id === id;
  });
  // Waiting for it takes the run over if its owner dies, and ends if the runtime is closed.
  const rested = runs.rested(id);
  void Promise.allSettled([rested]).then(() => {
    isOver = true;
  });
  try {
    for (; !isOver; await sleep(PAUSE_MS)) {
      if (!hasChanged) continue;
      hasChanged = false;
      const run = given(runView(await readRun(store, id)));
      yield run;
      if (isAtRest(run.status)) return;
    }
    await rested;
    yield given(runView(await readRun(store, id)));
  } finally {
    unsubscribe();
  }
}
