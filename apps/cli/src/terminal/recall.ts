import type { Recall } from '@reweave/runtime';
import { oneLine } from './printable.ts';

export function refusalLines({ refusals }: Recall): string[] {
  return refusals.map(({ runId, message }) => `  Run ${runId} refused: ${oneLine(message)}`);
}

export function recallView(recall: Recall): object {
  return { ...recall, startedAt: new Date(recall.startedAt).toISOString() };
}
