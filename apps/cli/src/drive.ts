import type { RunRecords } from '@reweave/engine';
import { isAtRest, openNotifier, openRuntime, type Runtime, type Settings, withStore } from '@reweave/runtime';
import { exitCodeOf } from './exit-codes.ts';
import type { Invocation } from './invocation.ts';
import { readRunAsOfNow } from './read-run.ts';
import { stopRequested } from './signals.ts';
import { surviveStrayErrors } from './stray-errors.ts';
import { showProgress } from './terminal/progress.ts';
import type { Terminal } from './terminal/terminal.ts';

interface Driven {
  runs: RunRecords[];
  exitCode: number;
}

async function untilRested(runtime: Runtime, ids: string[], terminal: Terminal): Promise<undefined> {
  const { runs, store, settings } = runtime;
  for (const id of ids) {
    const endProgress = terminal.isLive ? showProgress(store, id, terminal) : undefined;
    await runs.rested(id).finally(endProgress);
  }
  // No server may be running to tell people that a run waits for them. One that starts later retries what fails here.
  if (settings.notify.length > 0) await (await openNotifier(runtime)).flush();
}

/** Drives the runs that `begin` names until each is at rest, or until Ctrl-C has drained them. */
export async function drive(
  settings: Settings,
  { options: { tenant }, terminal }: Invocation,
  begin: (runtime: Runtime, stopped: Promise<number>) => Promise<string[]>,
  mode?: 'command',
): Promise<Driven> {
  surviveStrayErrors((message) => terminal.note(message));
  const runtime = await openRuntime({ settings, tenant, mode });
  const stopped = stopRequested(terminal, settings);
  let ids: string[];
  let signalCode: number | undefined;
  try {
    ids = await begin(runtime, stopped);
    if (settings.temporal && ids.length > 0) terminal.note("Waiting for the cluster's workers.");
    signalCode = await Promise.race([stopped, untilRested(runtime, ids, terminal)]);
  } finally {
    await runtime.close();
  }

  // Draining may take a run further, so it is read only now.
  const runs = await withStore(settings, tenant, (store) =>
    Promise.all(ids.map((id) => readRunAsOfNow(store, id, settings))),
  );
  const statuses = runs.map(({ head }) => head.status);
  if (!signalCode || runs.every((run) => isAtRest(run, Date.now()))) {
    return { runs, exitCode: exitCodeOf(statuses) };
  }
  const sequel = settings.temporal
    ? 'It goes on in the cluster, as long as a server and a worker are up.'
    : 'To go on from here, run `reweave recover` or start `reweave serve`.';
  terminal.note(`Stopped, and nothing is lost. ${sequel}`);
  return { runs, exitCode: signalCode };
}
