import type { Json } from '@reweave/engine';
import { acceptInput } from '../workflows/index.ts';
import type { Desk } from './desk.ts';
import { type Letter, planRun } from './plan.ts';

/** An edited input is stored with its job, so it is first checked and redacted for each workflow that will get it. */
export async function acceptNewInput(desk: Desk, letters: Letter[], input: Json): Promise<Json> {
  const runOf = new Map(
    letters.filter(({ category }) => category !== 'COMPENSATION').map(({ workflow, runId }) => [workflow, runId]),
  );
  let accepted: Json | undefined;
  for (const runId of runOf.values()) {
    if (runId) accepted = await acceptInput((await planRun(desk, runId)).workflow, accepted ?? input, desk.settings);
  }
  return accepted ?? null;
}
