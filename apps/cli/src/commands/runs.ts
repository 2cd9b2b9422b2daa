import { RUN_STATUSES } from '@reweave/engine';
import type { RunHeadView } from '@reweave/runtime';
import { parseChoice } from '../choices.ts';
import { listQuery, readPages } from '../client/queries.ts';
import { RUN_HEAD, selectAll } from '../client/selections.ts';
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

/** The table shows no output, and one that is too large for an answer would keep every run from being listed. */
const COLUMNS = selectAll('id', 'workflow', 'status', 'degraded', 'startedAt', 'costUsd', 'costKnown', 'title');

type Listed = Pick<RunHeadView, keyof typeof COLUMNS>;

function row({ id, workflow, status, degraded, startedAt, costUsd, costKnown, title }: Listed): string[] {
  const state = `${status.toLowerCase()}${degraded ? ', degraded' : ''}`;
  return [id, workflow, state, startedAt, formatCost(costUsd, costKnown), oneLine(title ?? '')];
}

export async function runsCommand({ options, terminal }: Invocation<RunsOptions>): Promise<number> {
  const { workflow, search, limit } = options;
  const status = options.status
    ?.flatMap((list) => list.split(','))
    .map((word) => parseChoice(word, RUN_STATUSES, 'status'));
  const target = await openTarget(options);
  const query = listQuery('runs', 'RunFilter', terminal.json ? RUN_HEAD : COLUMNS);
  const found = await withClient(target, ({ graphql }) =>
    readPages<Listed>(graphql, query, { status, workflow, search }, { limit: limit + 1 }),
  );
  const [shown, more] = [found.slice(0, limit), found.length > limit];
  terminal.result({ runs: shown, more }, shown.length > 0 ? table(shown.map(row)) : ['No run matches.']);
  if (more) terminal.note(`These are the newest ${limit}. Raise --limit for more.`);
  return EXIT.completed;
}
