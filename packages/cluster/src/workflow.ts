// Temporal bundles this file into its sandbox. It knows nothing of the graph, so no repair can break its determinism.
import {
  condition,
  continueAsNew,
  defineSignal,
  proxyActivities,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import { type Drive, type RunRef, WAKE } from './protocol.ts';

/** Keeps a worker on the run whenever it needs one. It ends when the run has no deadline, and a request starts it anew. */
export async function reweaveRun(run: RunRef, heartbeatTimeoutMs: number): Promise<void> {
  const { drive } = proxyActivities<{ drive: Drive }>({
    heartbeatTimeout: heartbeatTimeoutMs,
    startToCloseTimeout: '365 days',
    retry: { initialInterval: '100ms', maximumInterval: '5s' },
  });
  let isWoken = false;
  setHandler(defineSignal(WAKE), () => {
    isWoken = true;
  });
  while (!workflowInfo().continueAsNewSuggested) {
    isWoken = false;
    const delayMs = await drive(run);
    if (delayMs === null && !isWoken) return;
    if (delayMs) await condition(() => isWoken, delayMs);
  }
  await continueAsNew<typeof reweaveRun>(run, heartbeatTimeoutMs);
}
