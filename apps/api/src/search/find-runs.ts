import { isFinished, RUN_STATUSES } from '@reweave/engine';
import type { Store } from '@reweave/runtime';
import { checkSize, type Slice } from '../lists/paging.ts';
import { allOf, countRows, type Fragment, isBeyond, isIn, query } from '../sql.ts';
import { matchRuns } from './match.ts';

const MOST_IDS = 1000;
const UNFINISHED = RUN_STATUSES.filter((status) => !isFinished(status));

/** `Run`, read through the index that has the columns of most filters. SQLite would often read the rows instead. */
const BY_STATUS = { sqlite: '"Run" INDEXED BY "Run_by_status"', postgresql: '"Run"' };

interface RunConditions {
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

interface FoundRuns {
  /** `columns` are those of the slice's keys. */
  pageIds(columns: string[], slice: Slice): Promise<string[]>;
  count(upTo?: number): Promise<number>;
  unfinishedIds(): Promise<string[]>;
}

function conditionsOf(filter: RunConditions): Fragment[] {
  const { ids, workflow, within, status, level, retrying, waiting, degraded, from, to } = filter;
  const conditions: (Fragment | false | undefined)[] = [
    ids && isIn('"id"', ids),
    workflow !== undefined && isIn('"workflow"', [workflow]),
    within && isIn('"workflow"', within),
    status && isIn('"status"', status),
    level && isIn('"level"', level),
    retrying !== undefined && (() => `"retryingCount" ${retrying ? '>' : '='} 0`),
    waiting !== undefined && (() => `"waitingCount" ${waiting ? '>' : '='} 0`),
    // Implied by the above, and it lets the index of states find the few such runs.
    (retrying || waiting) && isIn('"status"', UNFINISHED),
    // The indexes that cover the other conditions lack this column, which has one of its own.
    degraded !== undefined && (() => `"id" ${degraded ? 'IN' : 'NOT IN'} (SELECT "id" FROM "Run" WHERE "degraded")`),
    from !== undefined && ((bind) => `"startedAt" >= ${bind(from)}`),
    to !== undefined && ((bind) => `"startedAt" < ${bind(to)}`),
  ];
  return conditions.filter((condition) => typeof condition === 'function');
}

/** The runs that meet every condition. */
export async function findRuns(store: Store, filter: RunConditions): Promise<FoundRuns> {
  checkSize('The number of ids', filter.ids?.length ?? 0, MOST_IDS);
  const match = await matchRuns(store, filter.search ?? '');
  const conditions = conditionsOf(filter);
  const searched = match ? [...conditions, match.forPage] : conditions;
  const { database } = store;
  const byStatus = BY_STATUS[database.provider];
  // A workflow has an index of its own, which covers no other condition.
  const wide = conditions.length === 1 && (filter.workflow ?? filter.within) !== undefined ? '"Run"' : byStatus;
  const ids = async (runs: string, more: Fragment[], rest = ''): Promise<string[]> => {
    const rows = await query<{ id: string }>(
      database,
      (bind) => `SELECT "id" FROM ${runs} WHERE ${allOf([...more, ...searched])(bind)} ${rest}`,
    );
    return rows.map(({ id }) => id);
  };
  return {
    pageIds: (columns, { above, below, direction, take }) =>
      ids(
        '"Run"',
        [isBeyond(columns, '>', above), isBeyond(columns, '<', below)],
        `ORDER BY ${columns.map((name) => `"${name}" ${direction}`).join(', ')} LIMIT ${take}`,
      ),
    count(upTo) {
      // With no WHERE at all, SQLite counts the pages of an index and not its rows.
      if (searched.length === 0) return countRows(database, () => '"Run"');
      const runs: Fragment = (bind) => `"Run" WHERE ${allOf(searched)(bind)}`;
      if (!match) return countRows(database, runs);
      if (upTo !== undefined)
        return countRows(database, (bind) => `(SELECT 1 FROM ${runs(bind)} LIMIT ${upTo}) AS found`);
      return match.count(conditions.length > 0 ? { meets: allOf(conditions), runs: wide } : undefined);
    },
    unfinishedIds: () => ids(byStatus, [isIn('"status"', UNFINISHED)]),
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
