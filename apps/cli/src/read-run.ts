import { isFinished, ReweaveError, type RunRecords, type RunStatus } from '@reweave/engine';
import type { Store } from '@reweave/runtime';

export async function readRun(store: Store, id: string): Promise<RunRecords> {
  const run = await store.ledger.read(id);
  if (run) return run;
  throw new ReweaveError('NOT_FOUND', `There is no run "${id}". Check its id and the tenant.`);
}

/** It has ended, or waits for a person. */
export function isAtRest(status: RunStatus): boolean {
  return isFinished(status) || status === 'PAUSED';
}
