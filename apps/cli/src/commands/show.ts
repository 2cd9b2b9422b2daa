import { runView, shown } from '@reweave/runtime';
import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../program.ts';
import { withExistingStore } from '../project.ts';
import { readRun } from '../read-run.ts';
import { describeRun } from '../terminal/run-report.ts';

export async function show({ args, options, terminal }: Invocation): Promise<number> {
  const run = await withExistingStore(options, (store) => readRun(store, args[0] as string));
  terminal.result(shown(runView(run)), describeRun(run, { full: true }));
  return EXIT.completed;
}
