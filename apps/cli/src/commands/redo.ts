import { setTimeout as sleep } from 'node:timers/promises';
import { COMMAND_LINE } from '@reweave/engine';
import { driveRecalls, getRecall, type Runtime, recalledRuns, redoRecall, withStore } from '@reweave/runtime';
import { drive } from '../drive.ts';
import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../invocation.ts';
import { existingSettings } from '../project.ts';
import { formatCount } from '../terminal/format.ts';
import { recallView, refusalLines } from '../terminal/recall.ts';

const POLL_MS = 100;

export async function redoCommand(invocation: Invocation<{ rate?: number; note?: string }>): Promise<number> {
  const { args, options, terminal } = invocation;
  const id = args[0] as string;
  const settings = await existingSettings(options);
  const begin = async (runtime: Runtime, stopped: Promise<unknown>): Promise<string[]> => {
    const isRedoing = async (): Promise<boolean> => (await getRecall(runtime.store, id)).status === 'REDOING';
    if (await isRedoing()) terminal.note('It has been decided already, and goes on at the rate that was set then.');
    else await redoRecall(runtime, id, { by: COMMAND_LINE, note: options.note, perSecond: options.rate });
    const loop = driveRecalls(runtime, id);
    try {
      while ((await isRedoing()) && (await Promise.race([stopped, sleep(POLL_MS)])) === undefined);
    } finally {
      await loop.close();
    }
    return recalledRuns(runtime.store, id);
  };
  const { runs } = await drive(settings, invocation, begin, 'command');
  const result = await withStore(settings, options.tenant, (store) => getRecall(store, id));
  const waiting = runs.filter(({ head }) => head.status === 'PAUSED').length;
  terminal.result(recallView(result), [
    `${result.completed} of ${formatCount(result.runs, 'run')} redone and completed.`,
    ...(waiting > 0 ? [`Waiting for a person: ${formatCount(waiting, 'run')}.`] : []),
    ...(result.open > 0 ? [`Still flagged: ${formatCount(result.open, 'output')}.`] : []),
    ...refusalLines(result),
  ]);
  return result.completed === result.runs ? EXIT.completed : EXIT.paused;
}
