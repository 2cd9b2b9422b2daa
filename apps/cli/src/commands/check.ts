import { healingAdvice, ReweaveError } from '@reweave/engine';
import { inspectWorkflow, type Settings } from '@reweave/runtime';
import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../program.ts';
import { settingsOf } from '../project.ts';
import { count } from '../terminal/format.ts';
import type { Line } from '../terminal/terminal.ts';
import { type TriggerFinding, triggerFindings, triggerLines } from '../terminal/trigger-lines.ts';

interface Finding {
  file: string;
  valid: boolean;
  error: string | null;
  /** Missing keys, retired models and nodes that cannot heal. None makes the file invalid. */
  notes: { nodeId: string; message: string }[];
  triggers?: TriggerFinding[];
}

const NOTES_SHOWN = 20;

async function checkFile(file: string, settings: Settings): Promise<Finding> {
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

function validLines({ file, notes, triggers = [] }: Finding): Line[] {
  const hidden = notes.length - NOTES_SHOWN;
  return [
    { text: `${file} is valid.`, style: 'green' },
    ...triggers.flatMap(triggerLines),
    ...notes.slice(0, NOTES_SHOWN).map(({ message }) => `  note: ${message}`),
    ...(hidden > 0 ? [`  …and ${count(hidden, 'more note')}, which --json lists.`] : []),
  ];
}

export async function check({ args, options, terminal }: Invocation): Promise<number> {
  const settings = await settingsOf(options);
  const files: Finding[] = [];
  for (const file of args) files.push(await checkFile(file, settings));

  terminal.result({ files }, files.filter(({ valid }) => valid).flatMap(validLines));
  for (const { error } of files) if (error) terminal.note(error);
  return files.every(({ valid }) => valid) ? EXIT.completed : EXIT.badInput;
}
