import type { RunRecords } from '@reweave/engine';
import { noSuchRun, type Settings, type Store, withFileChanges } from '@reweave/runtime';

export async function readRun(store: Store, id: string): Promise<RunRecords> {
  const run = await store.ledger.read(id);
  if (!run) throw noSuchRun(id);
  return run;
}

/** With what its open escalations say and offer if its file has changed. */
export async function readRunAsOfNow(store: Store, id: string, settings: Settings): Promise<RunRecords> {
  return withFileChanges(await readRun(store, id), settings);
}
