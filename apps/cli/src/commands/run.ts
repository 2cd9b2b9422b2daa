import { type Json, ReweaveError, type RunRecords } from '@reweave/engine';
import { loadWorkflow, localUpload, type Runtime, readInput, type Settings, type Upload } from '@reweave/runtime';
import { drive } from '../drive.ts';
import type { Invocation } from '../invocation.ts';
import { settingsOf } from '../project.ts';
import { printRun } from '../terminal/run-report.ts';

interface RunOptions {
  input?: string;
  inputFile?: string;
  file?: string[];
  key?: string;
}

async function inputOf({ input, inputFile }: RunOptions, { limits }: Settings): Promise<Json | undefined> {
  if (input !== undefined) return readInput({ text: input }, limits);
  return inputFile === undefined ? undefined : readInput({ file: inputFile }, limits);
}

/** A name that is given more than once gets a list. */
async function filesOf({ file: pairs = [] }: RunOptions): Promise<Record<string, Upload | Upload[]>> {
  const files = new Map<string, Upload | Upload[]>();
  for (const pair of pairs) {
    const [, name, path] = /^([^=]+)=(.+)$/s.exec(pair) ?? [];
    if (!name || !path)
      throw new ReweaveError(
        'BAD_USER_INPUT',
        `--file takes a name and a path, as in invoice=./a.pdf, and was given "${pair}".`,
      );
    const [earlier, upload] = [files.get(name), await localUpload(path)];
    files.set(name, earlier ? [earlier, upload].flat() : upload);
  }
  return Object.fromEntries(files);
}

export async function runCommand(invocation: Invocation<RunOptions>): Promise<number> {
  const { args, options, terminal } = invocation;
  const settings = await settingsOf(options);
  const workflow = await loadWorkflow(args[0] as string, settings);
  const start = { input: await inputOf(options, settings), files: await filesOf(options), idempotencyKey: options.key };

  const begin = async ({ runs }: Runtime): Promise<string[]> => [await runs.start(workflow, start)];
  const { runs, exitCode } = await drive(settings, invocation, begin, 'command');
  const records = runs[0] as RunRecords;
  printRun(terminal, records, { full: false });
  return exitCode;
}
