import { runView, shown } from '@reweave/runtime';
import { drive } from '../drive.ts';
import type { Invocation } from '../program.ts';
import { settingsOf } from '../project.ts';
import { describeRun } from '../terminal/run-report.ts';

export async function recover(invocation: Invocation): Promise<number> {
  const settings = await settingsOf(invocation.options);
  const { runs, exitCode } = await drive(settings, invocation, ({ recovery }) => recovery.bootstrap());
  const lines = runs.flatMap((run) => ['', ...describeRun(run, { full: false })]).slice(1);
  invocation.terminal.result(
    { runs: shown(runs.map(runView)) },
    runs.length > 0 ? lines : ['No run needs to be recovered.'],
  );
  return exitCode;
}
