import { type Json, ReweaveError, type RunLimit, type Workflow } from '@reweave/engine';
import { digestOf, scopeOf } from '../actions/context.ts';
import { clip, messageOf } from '../files/wording.ts';
import type { Settings } from '../settings/settings.ts';
import { renderText } from '../templates/render.ts';
import { redactorFor } from '../values/redactor.ts';
import { revealed } from '../values/references.ts';

const LONGEST_SHOWN_KEY = 200;

/** A run whose key cannot be told is refused, as it could run beside one that it must not. */
export function limitOf(workflow: Workflow, stored: Json, settings: Settings): RunLimit | undefined {
  if (!workflow.limit) return undefined;
  const { runs, key: template } = workflow.limit;
  if (template === undefined) return { runs, line: digestOf(workflow.name) };
  const redactor = redactorFor(workflow, settings);
  const input = revealed(stored, settings);
  try {
    const key = renderText(template, scopeOf({ input }, { runId: '', workflow, input }, settings));
    return { runs, line: digestOf(workflow.name, key), key: clip(redactor.text(key), LONGEST_SHOWN_KEY) };
  } catch (error) {
    const cause = redactor.text(messageOf(error));
    throw new ReweaveError('BAD_USER_INPUT', `The input gives no key for the limit of ${workflow.name}. ${cause}`);
  }
}
