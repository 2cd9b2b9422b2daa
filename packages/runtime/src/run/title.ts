import type { Json, Workflow } from '@reweave/engine';
import { scopeOf } from '../actions/context.ts';
import { clip } from '../files/wording.ts';
import type { Settings } from '../settings/settings.ts';
import { renderText } from '../templates/render.ts';
import { shown } from '../values/references.ts';

const LONGEST_TITLE = 200;

/** One short line. A title is only a label, so a run whose input lacks what it reads starts with none. */
export function titleOf(workflow: Workflow, stored: Json, settings: Settings): string | undefined {
  if (workflow.title === undefined) return undefined;
  const input = shown(stored);
  try {
    const text = renderText(workflow.title, scopeOf({ input }, { runId: '', workflow, input }, settings));
    return clip(text.replace(/[\s\p{Cc}]+/gu, ' ').trim(), LONGEST_TITLE) || undefined;
  } catch {
    return undefined;
  }
}
