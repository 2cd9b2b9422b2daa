import path from 'node:path';
import { ReweaveError } from '@reweave/engine';
import { Problems } from '../files/problems.ts';
import { contentOf, rewrite } from '../files/rewrite/rewrite.ts';
import type { Settings } from '../settings/settings.ts';
import { buildWorkflow } from '../workflows/build-workflow.ts';
import { DefinitionEdit, Unwritable } from './definition-edit.ts';
import type { Proposal } from './kinds.ts';

/** The text of a workflow's file with the change in it. Nothing if that cannot be written, or would not be valid. */
export async function withChange(
  file: string,
  text: string,
  { apply }: Pick<Proposal, 'apply'>,
  settings: Settings,
): Promise<string | undefined> {
  const limit = { bytes: settings.limits.workflowBytes };
  try {
    const edit = new DefinitionEdit(contentOf(text, limit));
    apply(edit);
    const definition = edit.result();
    const changed = rewrite(text, definition, limit);
    if (changed === undefined || changed === text) return undefined;
    const origin = { name: path.parse(file).name, directory: path.dirname(file), file };
    await buildWorkflow({ definition, origin, problems: new Problems({ name: file }) }, settings);
    return changed;
  } catch (error) {
    if (error instanceof Unwritable || error instanceof ReweaveError) return undefined;
    throw error;
  }
}
