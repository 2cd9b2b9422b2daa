import path from 'node:path';
import type { FileAction } from '@reweave/engine';
import { messageOf } from '../files/wording.ts';
import { renderText } from '../templates/render.ts';
import { cannotStart } from './failures.ts';
import { keepFile } from './keep-file.ts';
import { readProjectFile } from './project-file.ts';
import type { Prepared, Step } from './step.ts';

export function prepareFile(action: FileAction, step: Step): Prepared {
  const written = renderText(action.path, step.scope);
  return {
    describe: () => ({ file: written }),
    start: () =>
      readProjectFile(written, step.directory, step.services.settings).then(
        (content) => keepFile(step, [content], { name: path.basename(written) }),
        (error) => ({ failure: cannotStart(messageOf(error)) }),
      ),
  };
}
