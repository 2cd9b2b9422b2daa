import type { Json } from '@reweave/engine';
import { toJson } from '../values/json-values.ts';
import { redactorFor } from '../values/redactor.ts';
import { revealed } from '../values/references.ts';
import { acceptStoredInput } from '../workflows/input.ts';
import type { Desk } from './desk.ts';
import { type Letter, planRun } from './plan.ts';

/** The stored form of an edited input, before any workflow has had a say. */
export function hiddenInput({ settings }: Desk, input: Json): Json {
  return redactorFor(undefined, settings).json(toJson(input ?? {}, 'The input', settings.limits));
}

/** An edited input is stored with its job, so it is first checked and redacted for each workflow that will get it. */
export async function acceptNewInput(desk: Desk, letters: Letter[], input: Json): Promise<Json> {
  const runOf = new Map(
    letters.filter(({ category }) => category !== 'COMPENSATION').map(({ workflow, runId }) => [workflow, runId]),
  );
  let accepted = hiddenInput(desk, input);
  for (const runId of runOf.values()) {
    if (!runId) continue;
    const planned = await planRun(desk, runId, accepted);
    await acceptStoredInput(planned.workflow, planned.input, desk.settings);
    accepted = redactorFor(planned.workflow, desk.settings).json(revealed(accepted, desk.settings));
  }
  return accepted;
}
