import { noSuchRun } from '@reweave/runtime';
import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../program.ts';
import { settingsOf, withExistingStore } from '../project.ts';
import { readRunAsOfNow } from '../read-run.ts';
import { printRemoteRun, remoteClient, type TargetOptions } from '../target.ts';
import { printRun } from '../terminal/run-report.ts';

export async function show({ args, options, terminal }: Invocation<TargetOptions>): Promise<number> {
  const id = args[0] as string;
  const remote = remoteClient(options);
  if (remote) {
    const run = await remote.runs.get(id);
    if (!run) throw noSuchRun(id);
    await printRemoteRun(terminal, remote, run, { full: true });
  } else {
    const settings = await settingsOf(options);
    printRun(terminal, await withExistingStore(options, (store) => readRunAsOfNow(store, id, settings)), {
      full: true,
    });
  }
  return EXIT.completed;
}
