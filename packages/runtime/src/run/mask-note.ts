import { parseJson, type Workflow } from '@reweave/engine';
import type { Settings } from '../settings/index.ts';
import type { Store } from '../store/index.ts';
import { storedWorkflows } from '../store/runs.ts';
import { redactorForAll } from '../values/redactor.ts';

/** A person's note about these runs, without their secrets or those of `others`. A run's workflow may be in no catalog. */
export async function maskNote(
  { store, settings }: { store: Store; settings: Settings },
  note: string,
  runIds: string[],
  others: Workflow[] = [],
): Promise<string> {
  const own = (await storedWorkflows(store.database, runIds)).map((source) => parseJson<Workflow>(source));
  return redactorForAll([...own, ...others], settings).text(note);
}
