import { COMMAND_LINE, ReweaveError, stringifyJson } from '@reweave/engine';
import {
  previewRecall,
  type RecalledRun,
  type RecallPreview,
  type Runtime,
  shown,
  startRecall,
} from '@reweave/runtime';
import { drive } from '../drive.ts';
import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../invocation.ts';
import { existingSettings } from '../project.ts';
import { formatCount, formatExcerpt } from '../terminal/format.ts';
import { oneLine } from '../terminal/printable.ts';
import { recallView, refusalLines } from '../terminal/recall.ts';
import type { Line } from '../terminal/terminal.ts';

interface RecallOptions {
  since?: number;
  until?: number;
  runs?: string[];
  confirm?: string;
  reason?: string;
}

function runLines({ runId, title, outputs, builtOn, effects, obstacle }: RecalledRun): Line[] {
  return [
    { text: `Run ${runId}${title === null ? '' : ` (${oneLine(title)})`}`, style: 'bold' },
    ...outputs.map(({ nodeId, output }) => `  ${nodeId}: ${formatExcerpt(stringifyJson(output))}`),
    ...(builtOn.length > 0 ? [`  Built on it: ${builtOn.join(', ')}`] : []),
    ...effects.map(
      ({ summary, undoable }): Line => (undoable ? `  ${summary}` : { text: `  ${summary}`, style: 'yellow' }),
    ),
    ...(obstacle === null ? [] : [{ text: `  ${obstacle}`, style: 'yellow' } as const]),
  ];
}

function previewLines(preview: RecallPreview): Line[] {
  const { runs, runCount, outputCount, undoableEffects, permanentEffects, leftOut, plan } = preview;
  const notes = leftOut.map((note) => `Left out: ${note}`);
  if (runCount === 0) return [...notes, 'No output matches.'];
  return [
    ...runs.flatMap(runLines),
    ...(runCount > runs.length ? [`…and ${formatCount(runCount - runs.length, 'more run')}.`] : []),
    ...notes,
    '',
    `${formatCount(outputCount, 'output')} in ${formatCount(runCount, 'run')}. Of the side effects, ${undoableEffects} can be undone and ${permanentEffects} cannot.`,
    `Nothing has changed. To flag exactly these, add: --confirm ${plan} --reason "what is wrong"`,
  ];
}

export async function recallCommand(invocation: Invocation<RecallOptions>): Promise<number> {
  const { args, options, terminal } = invocation;
  const { since: from, until: to, runs: runIds, confirm: plan, reason = '' } = options;
  const selection = { workflow: args[0] as string, nodeId: args[1] as string, from, to, runIds };
  if (plan === undefined && reason !== '')
    throw new ReweaveError('BAD_USER_INPUT', '--reason goes with --confirm. Leave both out to see the preview first.');
  const act = async (runtime: Runtime): Promise<string[]> => {
    if (plan === undefined) {
      const preview = shown(await previewRecall(runtime, selection));
      terminal.result(preview, previewLines(preview));
      return [];
    }
    const flagged = await startRecall(runtime, { ...selection, plan, reason, by: COMMAND_LINE });
    terminal.result(recallView(flagged), [
      `Flagged ${formatCount(flagged.outputs, 'output')} in ${formatCount(flagged.runs, 'run')}, as one incident.`,
      ...refusalLines(flagged),
      `To undo and redo them on the current file, run: reweave redo ${flagged.id}`,
    ]);
    return [];
  };
  await drive(await existingSettings(options), invocation, act, 'command');
  return EXIT.completed;
}
