import type { RunRecords } from '@reweave/engine';
import { type Runtime, rerun as startRerun } from '@reweave/runtime';
import { drive } from '../drive.ts';
import type { Invocation } from '../program.ts';
import { BY, existingSettings } from '../project.ts';
import { printRun } from '../terminal/run-report.ts';

export async function rerun(invocation: Invocation<{ from: string }>): Promise<number> {
  const { args, options, terminal } = invocation;
  const request = { runId: args[0] as string, from: options.from, by: BY };
  const begin = async (runtime: Runtime): Promise<string[]> => [await startRerun(runtime, request)];
  const { runs, exitCode } = await drive(await existingSettings(options), invocation, begin, 'command');
  printRun(terminal, runs[0] as RunRecords, { full: false });
  return exitCode;
}
