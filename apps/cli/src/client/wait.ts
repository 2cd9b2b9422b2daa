import type { Execute } from '@reweave/api';
import { isFinished, type RunStatus } from '@reweave/engine';
import { noSuchRun, type RunView } from '@reweave/runtime';
import { poll } from './poll.ts';
import { readOne } from './queries.ts';
import { RUN, selectAll } from './selections.ts';

interface RunCondition {
  status: RunStatus;
  atRest: boolean;
  awaitsProgram: boolean;
}

/** Polls a few fields until the run has ended or `isDone` holds, and only then reads all of it. */
export function waitForRun(
  execute: Execute,
  id: string,
  isDone: (run: RunCondition) => boolean,
  signal?: AbortSignal,
): Promise<RunView> {
  return poll(async () => {
    const now = await readOne<RunCondition>(execute, 'run', id, selectAll('status', 'atRest', 'awaitsProgram'));
    if (!now) throw noSuchRun(id);
    const run = isFinished(now.status) || isDone(now) ? await readOne<RunView>(execute, 'run', id, RUN) : undefined;
    return run?.status === now.status ? run : undefined;
  }, signal);
}
