import type { Json, RunRecords } from '@reweave/engine';
import { loadWorkflow, type Runtime, readInput, runView, type Settings, shown } from '@reweave/runtime';
import { drive } from '../drive.ts';
import type { Invocation } from '../program.ts';
import { settingsOf } from '../project.ts';
import { describeRun } from '../terminal/run-report.ts';

interface RunOptions {
  input?: string;
  inputFile?: string;
  key?: string;
}

async function inputOf({ input, inputFile }: RunOptions, { limits }: Settings): Promise<Json | undefined> {
  if (input !== undefined) return readInput({ text: input }, limits);
  return inputFile === undefined ? undefined : readInput({ file: inputFile }, limits);
}

export async function run(invocation: Invocation<RunOptions>): Promise<number> {
  const { args, options, terminal } = invocation;
  const settings = await settingsOf(options);
  const workflow = await loadWorkflow(args[0] as string, settings);
  const start = { input: await inputOf(options, settings), idempotencyKey: options.key };

  const begin = async ({ runs }: Runtime): Promise<string[]> => [await runs.start(workflow, start)];
  const { runs, exitCode } = await drive(settings, invocation, begin, 'command');
  const records = runs[0] as RunRecords;
  terminal.result(shown(runView(records)), describeRun(records, { full: false }));
  return exitCode;
}
