import type { RunRecords } from '@reweave/engine';
import { noSuchRun, type Store } from '@reweave/runtime';

export async function readRun(store: Store, id: string): Promise<RunRecords> {
  const run = await store.ledger.read(id);
  if (!run) throw noSuchRun(id);
  return run;
}
