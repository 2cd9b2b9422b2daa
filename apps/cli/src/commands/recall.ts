import { setTimeout as sleep } from 'node:timers/promises';
import { ReweaveError, stringifyJson } from '@reweave/engine';
import {
  driveRecalls,
  getRecall,
  previewRecall,
  type Recall,
  type RecalledRun,
  type RecallPreview,
  type Runtime,
  recalledRuns,
  redoRecall,
  shown,
  startRecall,
  withStore,
} from '@reweave/runtime';
import { drive } from '../drive.ts';
import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../program.ts';
import { BY, existingSettings } from '../project.ts';
import { count } from '../terminal/format.ts';
import { oneLine } from '../terminal/printable.ts';
import type { Line } from '../terminal/terminal.ts';

interface RecallOptions {
  since?: number;
  until?: number;
  runs?: string[];
  confirm?: string;
  reason?: string;
}

const POLL_MS = 100;
const OUTPUT_CHARS = 100;

function runLines({ runId, title, outputs, builtOn, effects, obstacle }: RecalledRun): Line[] {
  const brief = (text: string): string => (text.length > OUTPUT_CHARS ? `${text.slice(0, OUTPUT_CHARS)}…` : text);
  return [
    { text: `Run ${runId}${title === null ? '' : ` (${oneLine(title)})`}`, style: 'bold' },
    ...outputs.map(({ nodeId, output }) => `  ${nodeId}: ${brief(stringifyJson(output))}`),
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
    ...(runCount > runs.length ? [`…and ${count(runCount - runs.length, 'more run')}.`] : []),
    ...notes,
    '',
    `${count(outputCount, 'output')} in ${count(runCount, 'run')}. Of the side effects, ${undoableEffects} can be undone and ${permanentEffects} cannot.`,
    `Nothing has changed. To flag exactly these, add: --confirm ${plan} --reason "what is wrong"`,
  ];
}

function refusalLines({ refusals }: Recall): string[] {
  return refusals.map(({ runId, message }) => `  Run ${runId} refused: ${oneLine(message)}`);
}

function recallView(recall: Recall): object {
  return { ...recall, startedAt: new Date(recall.startedAt).toISOString() };
}

export async function recall(invocation: Invocation<RecallOptions>): Promise<number> {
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
    const flagged = await startRecall(runtime, { ...selection, plan, reason, by: BY });
    terminal.result(recallView(flagged), [
      `Flagged ${count(flagged.outputs, 'output')} in ${count(flagged.runs, 'run')}, as one incident.`,
      ...refusalLines(flagged),
      `To undo and redo them on the current file, run: reweave redo ${flagged.id}`,
    ]);
    return [];
  };
  await drive(await existingSettings(options), invocation, act, 'command');
  return EXIT.completed;
}

export async function redo(invocation: Invocation<{ rate?: number; note?: string }>): Promise<number> {
  const { args, options, terminal } = invocation;
  const id = args[0] as string;
  const settings = await existingSettings(options);
  const begin = async (runtime: Runtime, stopped: Promise<unknown>): Promise<string[]> => {
    const isRedoing = async (): Promise<boolean> => (await getRecall(runtime.store, id)).status === 'REDOING';
    if (await isRedoing()) terminal.note('It has been decided already, and goes on at the rate that was set then.');
    else await redoRecall(runtime, id, { by: BY, note: options.note, perSecond: options.rate });
    const loop = driveRecalls(runtime, id);
    try {
      while ((await isRedoing()) && (await Promise.race([stopped, sleep(POLL_MS)])) === undefined);
    } finally {
      await loop.close();
    }
    return recalledRuns(runtime.store, id);
  };
  const { runs } = await drive(settings, invocation, begin, 'command');
  const result = await withStore(settings, options.tenant, (store) => getRecall(store, id));
  const waiting = runs.filter(({ head }) => head.status === 'PAUSED').length;
  terminal.result(recallView(result), [
    `${result.completed} of ${count(result.runs, 'run')} redone and completed.`,
    ...(waiting > 0 ? [`Waiting for a person: ${count(waiting, 'run')}.`] : []),
    ...(result.open > 0 ? [`Still flagged: ${count(result.open, 'output')}.`] : []),
    ...refusalLines(result),
  ]);
  return result.completed === result.runs ? EXIT.completed : EXIT.paused;
}
