import { RUN_STATUSES } from '@reweave/engine';
import type { RunHeadView } from '@reweave/runtime';
import { oneOf } from '../choices.ts';
import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../program.ts';
import { type TargetOptions, withClient } from '../target.ts';
import { cost, table } from '../terminal/format.ts';
import { oneLine } from '../terminal/printable.ts';

interface RunsOptions extends TargetOptions {
  status?: string[];
  workflow?: string;
  search?: string;
  limit: number;
}

function row({ id, workflow, status, degraded, startedAt, costUsd, costKnown, title }: RunHeadView): string[] {
  const state = `${status.toLowerCase()}${degraded ? ', degraded' : ''}`;
  return [id, workflow, state, startedAt, cost(costUsd, costKnown), oneLine(title ?? '')];
}

export async function runs({ options, terminal }: Invocation<RunsOptions>): Promise<number> {
  const { workflow, search, limit } = options;
  const status = options.status?.flatMap((list) => list.split(',')).map((word) => oneOf(word, RUN_STATUSES, 'status'));
  const found = await withClient(options, (client) => client.runs.list({ status, workflow, search, limit: limit + 1 }));
  const [shown, more] = [found.slice(0, limit), found.length > limit];
  terminal.result({ runs: shown, more }, shown.length > 0 ? table(shown.map(row)) : ['No run matches.']);
  if (more) terminal.note(`These are the newest ${limit}. Raise --limit for more.`);
  return EXIT.completed;
}
