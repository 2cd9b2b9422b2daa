import { startWorker } from '@reweave/runtime';
import { pino } from 'pino';
import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../invocation.ts';
import { settingsOf } from '../project.ts';
import { stopRequested } from '../signals.ts';
import { surviveStrayErrors } from '../stray-errors.ts';

export async function workerCommand({ options, terminal }: Invocation): Promise<number> {
  const settings = await settingsOf(options);
  const stopped = stopRequested(terminal, settings);
  const log = pino({ level: 'info' }, process.stderr);
  surviveStrayErrors((message) => log.error(message));
  const { ready, close } = await startWorker(settings, log);
  const [taskQueue, slots] = [settings.temporal?.taskQueue, settings.limits.activeRuns];
  void ready.then(() =>
    terminal.result({ taskQueue, slots }, [`Taking runs from the task queue ${taskQueue}, ${slots} at a time.`]),
  );
  await stopped;
  await close();
  return EXIT.completed;
}
