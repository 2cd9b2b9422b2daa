import { ReweaveError, type Workflow } from '@reweave/engine';
import type { Settings } from '../settings/settings.ts';
import { findWorkflow, folderOf } from './find-workflow.ts';
import { IN_PLACE } from './heavy-files.ts';
import { loadWorkflow } from './load-workflow.ts';

/** The file that a run's workflow has now: where it was when the run started, or in `workflows/`. */
export async function currentFileOf(
  { name, directory }: Pick<Workflow, 'name' | 'directory'>,
  settings: Settings,
): Promise<string | undefined> {
  try {
    return await findWorkflow(name, [...new Set([directory, folderOf(settings)])], settings);
  } catch (error) {
    if (error instanceof ReweaveError && error.code === 'NOT_FOUND') return undefined;
    throw error;
  }
}

/** A run's workflow as its file is now, or as it was if it has no file. A file that is not valid is refused. */
export async function currentWorkflow(stored: Workflow, settings: Settings): Promise<Workflow> {
  const file = await currentFileOf(stored, settings);
  const current = file === undefined ? stored : await loadWorkflow(file, settings, IN_PLACE.serving);
  return current.name === stored.name ? current : stored;
}
