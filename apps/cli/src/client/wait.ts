import { addAbortListener } from 'node:events';
import type { Execute } from '@reweave/api';
import { isFinished, type RunStatus } from '@reweave/engine';
import { noSuchRun, type RunView } from '@reweave/runtime';
import { fetchRun } from './fetch-run.ts';
import { poll } from './poll.ts';
import { readOne } from './queries.ts';
import { selectAll } from './selections.ts';

interface RunCondition {
  status: RunStatus;
  atRest: boolean;
  awaitsProgram: boolean;
}

/** A request that a server has left unanswered must not hold up the signal. */
function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const listener = addAbortListener(signal, () => reject(signal.reason));
    void work.then(resolve, reject).finally(() => listener[Symbol.dispose]());
  });
}

/** Polls a few fields until the run has ended or `isDone` holds, and only then reads all of it. */
export function waitForRun(
  execute: Execute,
  id: string,
  isDone: (run: RunCondition) => boolean,
  signal?: AbortSignal,
): Promise<RunView> {
  const waiting = poll(async () => {
    const now = await readOne<RunCondition>(execute, 'run', id, selectAll('status', 'atRest', 'awaitsProgram'));
    if (!now) throw noSuchRun(id);
    const run = isFinished(now.status) || isDone(now) ? await fetchRun(execute, id) : undefined;
    return run?.status === now.status ? run : undefined;
  }, signal);
  return signal ? unlessAborted(waiting, signal) : waiting;
}
