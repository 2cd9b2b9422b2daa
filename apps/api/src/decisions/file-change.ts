import { type RunState, restore, type Workflow } from '@reweave/engine';
import {
  type EscalationView,
  escalationView,
  hasChanged,
  mayTellOfChange,
  validOrStored,
  withFileChange,
} from '@reweave/runtime';
import type { ApiContext } from '../context.ts';

type Changed = { state: RunState; current: Workflow } | undefined;

/** A run is read once for all the escalations and fields that are being resolved together. */
const reading = new WeakMap<ApiContext, Map<string, Promise<Changed>>>();

async function changedRun(
  { catalog, loaders, runtime }: ApiContext,
  { runId, workflow }: EscalationView,
): Promise<Changed> {
  const stored = await loaders.workflow.load(runId);
  if (!stored) return undefined;
  const listed = catalog
    .list()
    .find((entry) => entry.name === workflow && entry.workflow?.directory === stored.directory);
  // Only a file outside `workflows/` has to be read.
  const current = listed ? !listed.error && listed.workflow : await validOrStored(stored, runtime.settings);
  if (!current || !hasChanged(stored, current)) return undefined;
  const run = await runtime.store.ledger.read(runId);
  return run && { state: restore(run), current };
}

/** The escalation with what it says, and offers, if its workflow's file has changed since its run began. */
export async function asOfNow(view: EscalationView, context: ApiContext): Promise<EscalationView> {
  if (!mayTellOfChange(view)) return view;
  const runs = reading.get(context) ?? new Map<string, Promise<Changed>>();
  reading.set(context, runs);
  const pending = runs.get(view.runId) ?? changedRun(context, view).finally(() => runs.delete(view.runId));
  runs.set(view.runId, pending);
  const changed = await pending;
  const escalation = changed?.state.escalations.get(view.id);
  if (!changed || !escalation) return view;
  return escalationView(withFileChange(changed.state, escalation, changed.current), view);
}
