import { RUN_STATUSES } from '@reweave/engine';
import type { RunHeadView } from '@reweave/runtime';
import { parseChoice } from '../choices.ts';
import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../invocation.ts';
import { openTarget, type TargetOptions, withClient } from '../target.ts';
import { formatCost, table } from '../terminal/format.ts';
import { oneLine } from '../terminal/printable.ts';

interface RunsOptions extends TargetOptions {
  status?: string[];
  workflow?: string;
  search?: string;
  limit: number;
}

function row({ id, workflow, status, degraded, startedAt, costUsd, costKnown, title }: RunHeadView): string[] {
  const state = `${status.toLowerCase()}${degraded ? ', degraded' : ''}`;
  return [id, workflow, state, startedAt, formatCost(costUsd, costKnown), oneLine(title ?? '')];
}

export async function runsCommand({ options, terminal }: Invocation<RunsOptions>): Promise<number> {
  const { workflow, search, limit } = options;
  const status = options.status
    ?.flatMap((list) => list.split(','))
    .map((word) => parseChoice(word, RUN_STATUSES, 'status'));
  const target = await openTarget(options);
  const found = await withClient(target, (client) => client.runs.list({ status, workflow, search, limit: limit + 1 }));
  const [shown, more] = [found.slice(0, limit), found.length > limit];
  terminal.result({ runs: shown, more }, shown.length > 0 ? table(shown.map(row)) : ['No run matches.']);
  if (more) terminal.note(`These are the newest ${limit}. Raise --limit for more.`);
  return EXIT.completed;
}
