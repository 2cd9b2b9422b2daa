import { outwaitingRuns, type Runtime, runView, shown, wakingBy } from '@reweave/runtime';
import { drive } from '../drive.ts';
import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../invocation.ts';
import { isFreshProject, settingsOf } from '../project.ts';
import { describeRun } from '../terminal/run-report.ts';

/** Those that need an owner now, and those in a timer or an outage that `run` would have sat out. */
async function runsToDrive({ recovery, store, settings }: Runtime): Promise<string[]> {
  const waking = await wakingBy(store.database, Date.now() + settings.retry.maxWaitMs);
  const outwaiting = await outwaitingRuns(store.database, Date.now());
  return [...new Set([...(await recovery.bootstrap()), ...waking, ...outwaiting])];
}

export async function recoverCommand(invocation: Invocation): Promise<number> {
  const settings = await settingsOf(invocation.options);
  const { runs, exitCode } = (await isFreshProject(settings, invocation.options.tenant))
    ? { runs: [], exitCode: EXIT.completed }
    : await drive(settings, invocation, runsToDrive);
  const lines = runs.flatMap((run) => ['', ...describeRun(run, { full: false })]).slice(1);
  invocation.terminal.result(
    { runs: shown(runs.map(runView)) },
    runs.length > 0 ? lines : ['No run needs to be recovered.'],
  );
  return exitCode;
}
