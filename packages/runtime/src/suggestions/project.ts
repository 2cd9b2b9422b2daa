import path from 'node:path';
import type { Workflow } from '@reweave/engine';
import type { Settings } from '../settings/settings.ts';
import type { Sql } from '../store/database.ts';
import { findWorkflow, folderOf, isWorkflowPath, workflowFiles } from '../workflows/find-workflow.ts';
import { IN_PLACE } from '../workflows/heavy-files.ts';
import { inspectWorkflow, loadWorkflow } from '../workflows/load-workflow.ts';
import {
  type Suggestion,
  type SuggestOptions,
  suggestChanges,
  type WorkflowFile,
  workflowAsSuggested,
} from './suggest.ts';

/** As a run would have it, or else as `check` would, which needs no key. */
function load(file: string, settings: Settings): Promise<Workflow> {
  return loadWorkflow(file, settings, IN_PLACE.serving).catch(
    async () => (await inspectWorkflow(file, settings, IN_PLACE.serving)).workflow,
  );
}

/** A project's valid files, and the name of the one that is given by its name or path, which must be valid. */
async function filesOf(settings: Settings, given?: string): Promise<{ files: WorkflowFile[]; workflow?: string }> {
  const files: WorkflowFile[] = [];
  if (given !== undefined) {
    const isFile = isWorkflowPath(given);
    const file = isFile ? given : await findWorkflow(given, [folderOf(settings)], settings);
    files.push({ file: path.resolve(file), workflow: await load(file, settings) });
  }
  const workflow = files[0]?.workflow.name;
  for (const file of await workflowFiles(settings)) {
    const loaded = await load(file, settings).catch(() => undefined);
    if (loaded && files.every((other) => other.workflow.name !== loaded.name)) files.push({ file, workflow: loaded });
  }
  return { files, workflow };
}

/** The suggestions for a project's `workflows/`. Here `workflow` is a name or a path. With no database there is no evidence. */
export async function suggestForProject(
  sql: Sql | undefined,
  settings: Settings,
  { workflow: given, write }: SuggestOptions = {},
): Promise<Suggestion[]> {
  const { files, workflow } = await filesOf(settings, given);
  return sql ? suggestChanges(sql, settings, files, { workflow, write }) : [];
}

/** A workflow, by its name or path, as it would be with the suggestions for its own file written. */
export async function loadAsSuggested(sql: Sql, settings: Settings, given: string): Promise<Workflow> {
  const { files, workflow = given } = await filesOf(settings, given);
  return workflowAsSuggested(sql, settings, files, workflow);
}
