import type { Json } from '@reweave/engine';
import type { Letter } from '../store/letters-to-replay.ts';
import { toJson } from '../values/json-values.ts';
import { redactorFor } from '../values/redactor.ts';
import { revealed } from '../values/references.ts';
import { acceptStoredInput } from '../workflows/input.ts';
import { planRun } from './plan.ts';
import type { ReplayServices } from './services.ts';

/** The stored form of an edited input, before any workflow has had a say. */
export function hiddenInput({ settings }: ReplayServices, input: Json): Json {
  return redactorFor(undefined, settings).json(toJson(input ?? {}, 'The input', settings.limits));
}

/** An edited input is stored with its job, so it is first checked and redacted for each workflow that will get it. */
export async function acceptNewInput(services: ReplayServices, letters: Letter[], input: Json): Promise<Json> {
  const runOf = new Map(
    letters.filter(({ category }) => category !== 'COMPENSATION').map(({ workflow, runId }) => [workflow, runId]),
  );
  let accepted = hiddenInput(services, input);
  for (const runId of runOf.values()) {
    if (!runId) continue;
    const planned = await planRun(services, runId, accepted);
    await acceptStoredInput(planned.workflow, planned.input, services.settings);
    accepted = redactorFor(planned.workflow, services.settings).json(revealed(accepted, services.settings));
  }
  return accepted;
}
