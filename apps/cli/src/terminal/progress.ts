import type { Mutation } from '@reweave/engine';
import { runProgress, type Store } from '@reweave/runtime';
import { formatCost, formatCount, formatDuration } from './format.ts';
import { repairLine } from './run-report.ts';
import type { Terminal } from './terminal.ts';

const FRAME_MS = 100;
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

interface Progress {
  startedAt: number;
  text: string;
  repairs: Mutation[];
}

async function readProgress({ database }: Store, runId: string, repairsSeen: number): Promise<Progress | undefined> {
  const run = await runProgress(database, runId, repairsSeen);
  if (!run) return undefined;
  const facts = [
    `${run.doneCount} of ${formatCount(run.nodeCount, 'node')}`,
    (run.costUsd > 0 || !run.costKnown) && formatCost(run.costUsd, run.costKnown),
    run.active.map(({ id, status }) => (status === 'RUNNING' ? id : `${id} (${status.toLowerCase()})`)).join(', '),
  ];
  const text = facts.filter(Boolean).join(' · ');
  return { startedAt: run.startedAt, text, repairs: run.repairs };
}

/** Keeps one line on the terminal up to date, with each repair above it. Returns the function that ends it. */
export function showProgress(store: Store, runId: string, terminal: Terminal): () => void {
  let progress: Progress | undefined;
  let repairsSeen = 0;
  let isStale = true;
  let isOver = false;
  const unsubscribe = store.changes.subscribe(({ topic, id }) => {
    isStale ||= topic === 'run' && id === runId;
  });

  async function draw(frame: number): Promise<void> {
    if (isStale) {
      isStale = false;
      // A store that cannot be read for now only leaves the line as it was.
      const fresh = await readProgress(store, runId, repairsSeen).catch(() => undefined);
      if (isOver) return;
      for (const repair of fresh?.repairs ?? []) terminal.note({ text: repairLine(repair), style: 'dim' });
      repairsSeen += fresh?.repairs.length ?? 0;
      progress = fresh ?? progress;
    }
    const spinner = SPINNER[frame % SPINNER.length];
    if (progress) terminal.status(`${spinner} ${formatDuration(Date.now() - progress.startedAt)} · ${progress.text}`);
    timer = setTimeout(draw, FRAME_MS, frame + 1);
  }

  let timer = setTimeout(draw, FRAME_MS, 0);
  return () => {
    isOver = true;
    clearTimeout(timer);
    unsubscribe();
    terminal.status('');
  };
}
