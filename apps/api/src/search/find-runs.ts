import { isFinished, RUN_STATUSES } from '@reweave/engine';
import type { Store } from '@reweave/runtime';
import { checkSize, type Key, type Slice } from '../schema/paging.ts';
import { type Bind, type Condition, countOf, matchRuns, select } from './match.ts';

const MOST_IDS = 1000;
const UNFINISHED = RUN_STATUSES.filter((status) => !isFinished(status));

/** `Run`, read through the index that has the columns of most filters. SQLite would often read the rows instead. */
const BY_STATUS = { sqlite: '"Run" INDEXED BY "Run_by_status"', postgresql: '"Run"' };

export interface RunConditions {
  search?: string;
  ids?: string[];
  workflow?: string;
  /** Its workflow is one of these. */
  within?: readonly string[];
  status?: string[];
  level?: number[];
  retrying?: boolean;
  waiting?: boolean;
  degraded?: boolean;
  from?: number;
  to?: number;
}

export interface FoundRuns {
  /** `columns` are those of the slice's keys. */
  pageIds(columns: string[], slice: Slice): Promise<string[]>;
  count(upTo?: number): Promise<number>;
  unfinishedIds(): Promise<string[]>;
}

function oneOf(column: string, values: readonly Key[]): Condition {
  return (bind) => (values.length === 0 ? 'FALSE' : `"${column}" IN (${[...new Set(values)].map(bind).join(', ')})`);
}

function conditionsOf(filter: RunConditions): Condition[] {
  const { ids, workflow, within, status, level, retrying, waiting, degraded, from, to } = filter;
  const conditions: (Condition | false | undefined)[] = [
    ids && oneOf('id', ids),
    workflow !== undefined && oneOf('workflow', [workflow]),
    within && oneOf('workflow', within),
    status && oneOf('status', status),
    level && oneOf('level', level),
    retrying !== undefined && (() => `"retryingCount" ${retrying ? '>' : '='} 0`),
    waiting !== undefined && (() => `"waitingCount" ${waiting ? '>' : '='} 0`),
    // Implied by the above, and it lets the index of states find the few such runs.
    (retrying || waiting) && oneOf('status', UNFINISHED),
    // The indexes that cover the other conditions lack this column, which has one of its own.
    degraded !== undefined && (() => `"id" ${degraded ? 'IN' : 'NOT IN'} (SELECT "id" FROM "Run" WHERE "degraded")`),
    from !== undefined && ((bind) => `"startedAt" >= ${bind(from)}`),
    to !== undefined && ((bind) => `"startedAt" < ${bind(to)}`),
  ];
  return conditions.filter((condition) => typeof condition === 'function');
}

function beyond(columns: string[], side: '<' | '>', keys: Key[] | undefined): Condition | undefined {
  return keys && ((bind) => `("${columns.join('", "')}") ${side} (${keys.map(bind).join(', ')})`);
}

function allOf(conditions: (Condition | undefined)[]): Condition | undefined {
  const given = conditions.filter((condition) => condition !== undefined);
  return given.length === 0 ? undefined : (bind) => given.map((condition) => condition(bind)).join(' AND ');
}

function where(condition: Condition | undefined, bind: Bind): string {
  return condition ? `WHERE ${condition(bind)}` : '';
}

/** The runs that meet every condition. */
export async function findRuns(store: Store, filter: RunConditions): Promise<FoundRuns> {
  checkSize('The number of ids', filter.ids?.length ?? 0, MOST_IDS);
  const match = await matchRuns(store, filter.search ?? '');
  const conditions = conditionsOf(filter);
  const others = allOf(conditions);
  const byStatus = BY_STATUS[store.database.provider];
  // A workflow has an index of its own, which covers no other condition.
  const wide = conditions.length === 1 && (filter.workflow ?? filter.within) !== undefined ? '"Run"' : byStatus;
  const ids = async (runs: string, more: (Condition | undefined)[], rest = ''): Promise<string[]> => {
    const condition = allOf([others, ...more, match?.forPage]);
    const rows = await select<{ id: string }>(
      store,
      (bind) => `SELECT "id" FROM ${runs} ${where(condition, bind)} ${rest}`,
    );
    return rows.map(({ id }) => id);
  };
  return {
    pageIds: (columns, { above, below, direction, take }) =>
      ids(
        '"Run"',
        [beyond(columns, '>', above), beyond(columns, '<', below)],
        `ORDER BY ${columns.map((name) => `"${name}" ${direction}`).join(', ')} LIMIT ${take}`,
      ),
    count(upTo) {
      if (!match) return countOf(store, (bind) => `"Run" ${where(others, bind)}`);
      if (upTo === undefined) return match.count(others && { meets: others, runs: wide });
      const condition = allOf([others, match.forPage]);
      return countOf(store, (bind) => `(SELECT 1 FROM "Run" ${where(condition, bind)} LIMIT ${upTo}) AS found`);
    },
    unfinishedIds: () => ids(byStatus, [oneOf('status', UNFINISHED)]),
  };
}

/** The workflows that have runs. Each name costs one step in an index, however many runs it has. */
export async function workflowsWithRuns({ database }: Store): Promise<string[]> {
  const rows = await database.query<{ name: string }>(
    `WITH RECURSIVE names ("name") AS (
      SELECT MIN("workflow") FROM "Run"
      UNION ALL SELECT (SELECT MIN("workflow") FROM "Run" WHERE "workflow" > "name") FROM names WHERE "name" IS NOT NULL
    ) SELECT "name" FROM names WHERE "name" IS NOT NULL`,
  );
  return rows.map(({ name }) => name);
}
