// What one run adds to the figures. The tallies and the reading of runs that are not in them yet both start from here.

import { definitionIdOf, parseJson } from '@reweave/engine';
import type { AttemptView, Row, RunNodeView } from '@reweave/runtime';
import { type NodeRow, nodeRecord } from '../records.ts';
import type { Querier } from '../sql.ts';

export const TOPICS = ['run', 'repair', 'node', 'model'] as const;
export type TallyTopic = (typeof TOPICS)[number];

export const FIGURES = [
  'count',
  'degraded',
  'unpriced',
  'attempts',
  'failures',
  'repairs',
  'helped',
  'didNotHelp',
  'timeMs',
  'costUsd',
  'repairCostUsd',
  'tokens',
] as const;

export type TallyFigures = Record<(typeof FIGURES)[number], number>;

/** A repair counts at the time when it was applied, as in the mutation log. All else counts at its run's start. */
export interface Entry extends Partial<TallyFigures> {
  topic: TallyTopic;
  at: number;
  name: string;
  level: number;
}

const RUN_COLUMNS = [
  'id',
  'workflow',
  'status',
  'startedAt',
  'level',
  'degraded',
  'costKnown',
  'costUsd',
  'repairCostUsd',
  'tokens',
  'nodeCount',
  'headSeq',
] as const;

export type CountedRun = Pick<Row.Run, (typeof RUN_COLUMNS)[number]>;

/** For a `SELECT` from `"Run" r`. */
export const COUNTED_RUN = RUN_COLUMNS.map((name) => `r."${name}"`).join(', ');

/** Level 5 is a person's. */
export const HEALING_LEVELS = [1, 2, 3, 4];

export function noFigures(): TallyFigures {
  return Object.fromEntries(FIGURES.map((name) => [name, 0])) as TallyFigures;
}

export function addFigures(sum: Partial<TallyFigures>, figures: Partial<TallyFigures>, sign: 1 | -1 = 1): void {
  for (const name of FIGURES) if (figures[name]) sum[name] = (sum[name] ?? 0) + sign * figures[name];
}

function runEntry(run: CountedRun): Entry {
  const { status: name, startedAt: at, costUsd, repairCostUsd, tokens } = run;
  const counts = { count: 1, degraded: Number(run.degraded), unpriced: Number(!run.costKnown) };
  return { topic: 'run', at, name, level: run.level ?? 0, ...counts, costUsd, repairCostUsd, tokens };
}

async function repairEntries(sql: Querier, run: CountedRun): Promise<Entry[]> {
  // A repair's first mutation has its cost.
  const repairs = await sql.query<Row.GraphMutation & { repairCostUsd: number }>(
    `SELECT "at", "strategy", "level", "helped", "repairCostUsd", "nodeId", "model" FROM "GraphMutation"
    WHERE "runId" = $1 AND "repairCostUsd" IS NOT NULL`,
    run.id,
  );
  return repairs.flatMap(({ at, strategy, level, helped, repairCostUsd, nodeId, model }) => {
    const verdict = helped === null ? {} : helped ? { helped: 1 } : { didNotHelp: 1 };
    const unpriced = Number(!run.costKnown);
    const entries: Entry[] = [
      { topic: 'repair', at, name: strategy, level, count: 1, ...verdict, unpriced, costUsd: repairCostUsd },
    ];
    if (!HEALING_LEVELS.includes(level)) return entries;
    const figures = { at, level: 0, repairs: 1, ...verdict, repairCostUsd };
    entries.push({ topic: 'node', name: nodeId, ...figures });
    if (model) entries.push({ topic: 'model', name: model, ...figures });
    return entries;
  });
}

/**
 * Whether it is a refusal that the pace took care of. No record says so, but any other counts against its model's
 * breaker, or goes to the ladder and is diagnosed.
 */
function isPacedRefusal({ failure, diagnosis }: AttemptView): boolean {
  return failure?.kind === 'RATE_LIMIT' && failure.countedAgainst === null && diagnosis === null;
}

function attemptFigures(attempt: AttemptView): Partial<TallyFigures> {
  const { startedAt, finishedAt, failure, abandoned, costUsd, costKnown, inputTokens, outputTokens } = attempt;
  return {
    attempts: 1,
    failures: Number(failure !== null && !abandoned && !isPacedRefusal(attempt)),
    unpriced: Number(!costKnown),
    timeMs: finishedAt ? Date.parse(finishedAt) - Date.parse(startedAt) : 0,
    costUsd,
    tokens: (inputTokens ?? 0) + (outputTokens ?? 0),
  };
}

function readable(row: NodeRow): RunNodeView[] {
  try {
    return [nodeRecord(row.runId, parseJson(row.record))];
  } catch {
    // A damaged record must not keep every other run out of the tallies.
    return [];
  }
}

/** The attempts of a node's helpers count under the node as written. */
async function attemptEntries(sql: Querier, { id, startedAt: at }: CountedRun): Promise<Entry[]> {
  const entries = new Map<string, Entry>();
  const add = (topic: TallyTopic, name: string, figures: Partial<TallyFigures>): void => {
    const entry = entries.get(`${topic} ${name}`) ?? { topic, at, name, level: 0, count: 1 };
    entries.set(`${topic} ${name}`, entry);
    addFigures(entry, figures);
  };
  for (const node of (await sql.query<NodeRow>('SELECT * FROM "Node" WHERE "runId" = $1', id)).flatMap(readable)) {
    for (const attempt of node.attempts) {
      const figures = attemptFigures(attempt);
      add('node', definitionIdOf(node.id), figures);
      if (attempt.model) add('model', attempt.model, figures);
    }
  }
  return [...entries.values()];
}

/** Reads no more of the run than these topics need. */
export async function tallyEntriesOf(sql: Querier, run: CountedRun, topics: readonly TallyTopic[]): Promise<Entry[]> {
  const byStep = topics.includes('node') || topics.includes('model');
  return [
    runEntry(run),
    ...(byStep || topics.includes('repair') ? await repairEntries(sql, run) : []),
    ...(byStep ? await attemptEntries(sql, run) : []),
  ].filter(({ topic }) => topics.includes(topic));
}
