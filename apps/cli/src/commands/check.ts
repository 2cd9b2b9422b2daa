import { healingAdvice, ReweaveError } from '@reweave/engine';
import { inspectWorkflow, type Settings } from '@reweave/runtime';
import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../invocation.ts';
import { settingsOf } from '../project.ts';
import { formatCount } from '../terminal/format.ts';
import type { Line } from '../terminal/terminal.ts';
import { type TriggerFinding, triggerFindings, triggerLines } from '../terminal/trigger-lines.ts';

interface CheckedFile {
  file: string;
  valid: boolean;
  error: string | null;
  /** Missing keys, retired models and nodes that cannot heal. None makes the file invalid. */
  notes: { nodeId: string; message: string }[];
  triggers?: TriggerFinding[];
}

const NOTES_SHOWN = 20;

async function checkFile(file: string, settings: Settings): Promise<CheckedFile> {
  try {
    const { workflow, notes } = await inspectWorkflow(file, settings);
    return {
      file,
      valid: true,
      error: null,
      notes: [...notes, ...healingAdvice(workflow)],
      triggers: workflow.triggers && triggerFindings(workflow),
    };
  } catch (error) {
    if (error instanceof ReweaveError) return { file, valid: false, error: error.message, notes: [] };
    throw error;
  }
}

function validLines({ file, notes, triggers = [] }: CheckedFile): Line[] {
  const hidden = notes.length - NOTES_SHOWN;
  return [
    { text: `${file} is valid.`, style: 'green' },
    ...triggers.flatMap(triggerLines),
    ...notes.slice(0, NOTES_SHOWN).map(({ message }) => `  note: ${message}`),
    ...(hidden > 0 ? [`  …and ${formatCount(hidden, 'more note')}, which --json lists.`] : []),
  ];
}

export async function checkCommand({ args, options, terminal }: Invocation): Promise<number> {
  const settings = await settingsOf(options);
  const files: CheckedFile[] = [];
  for (const file of args) files.push(await checkFile(file, settings));

  terminal.result({ files }, files.filter(({ valid }) => valid).flatMap(validLines));
  for (const { error } of files) if (error) terminal.note(error);
  return files.every(({ valid }) => valid) ? EXIT.completed : EXIT.badInput;
}
