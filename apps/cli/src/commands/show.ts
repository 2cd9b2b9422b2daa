import { noSuchRun, withStore } from '@reweave/runtime';
import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../invocation.ts';
import { readRunAsOfNow } from '../read-run.ts';
import { openTarget, type TargetOptions } from '../target.ts';
import { printRemoteRun, printRun } from '../terminal/run-report.ts';

export async function showCommand({ args, options, terminal }: Invocation<TargetOptions>): Promise<number> {
  const id = args[0] as string;
  const target = await openTarget(options);
  if (target.kind === 'server') {
    const run = await target.client.runs.get(id);
    if (!run) throw noSuchRun(id);
    await printRemoteRun(terminal, target.client, run, { full: true });
  } else {
    const { settings, tenant } = target;
    const run = await withStore(settings, tenant, (store) => readRunAsOfNow(store, id, settings));
    printRun(terminal, run, { full: true });
  }
  return EXIT.completed;
}
