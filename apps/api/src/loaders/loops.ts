// The progress of a run's items and rounds. They may be many, so the whole record is read only of one that has failed.
import { type Instance, parseJson } from '@reweave/engine';
import { parentIdOf, placeholders, type Store } from '@reweave/runtime';
import { appendTo, lookupBy } from '../lookup.ts';
import { batched, type Loader } from './batch.ts';

export const ITEM_STATES = ['FAILED', 'WAITING', 'RUNNING', 'PENDING', 'SKIPPED', 'DONE'] as const;
export type ItemState = (typeof ITEM_STATES)[number];

/** An item or a round. */
export interface Item {
  id: string;
  state: ItemState;
  /** The first node that failed: itself, or one inside it. */
  failedId?: string;
}

export interface Loops {
  /** In the order in which they came, by the id of the node that holds them. */
  items: Map<string, Item[]>;
  /** Every other node within an item or a round, by the id of the innermost item or round on its path. */
  inner: Map<string, string[]>;
}

const STATES: Record<string, ItemState> = {
  RUNNING: 'RUNNING',
  VERIFYING: 'RUNNING',
  RETRYING: 'RUNNING',
  WAITING: 'WAITING',
  COMPLETED: 'DONE',
  SKIPPED: 'SKIPPED',
};

interface Row {
  runId: string;
  id: string;
  status: string;
  /** Only if it is FAILED. */
  record: string | null;
}

/** The items and rounds on a node's path, outermost first. */
export function itemsAround(id: string): string[] {
  return [...id.matchAll(/]/g)].map(({ index }) => id.slice(0, index + 1));
}

function hasFailed(record: string | null): boolean {
  const phase = record === null ? undefined : parseJson<Instance>(record).phase;
  return phase?.type === 'Failed' && !phase.interrupted;
}

function loopsOf(rows: Row[], escalated: Set<string>): Loops {
  const loops: Loops = { items: new Map(), inner: new Map() };
  const byId = new Map<string, Item>();
  for (const { id, status, record } of rows) {
    if (id.endsWith(']')) {
      const item: Item = { id, state: STATES[status] ?? 'PENDING' };
      byId.set(id, item);
      appendTo(loops.items, parentIdOf(id) ?? '', item);
    } else appendTo(loops.inner, id.slice(0, id.lastIndexOf(']') + 1), id);

    const failed = escalated.has(id) || hasFailed(record);
    if (!failed && status !== 'WAITING') continue;
    for (const item of itemsAround(id).flatMap((around) => byId.get(around) ?? [])) {
      if (failed) item.failedId ??= id;
      item.state = item.failedId ? 'FAILED' : 'WAITING';
    }
  }
  return loops;
}

export function loopsOfRun({ database }: Store): Loader<string, Loops> {
  return batched(async (ids) => {
    const ofRuns = `"runId" IN (${placeholders(ids)})`;
    const rows = await database.query<Row>(
      `SELECT "runId", "id", "status", CASE WHEN "status" = 'FAILED' THEN "record" END AS "record" FROM "Node"
      WHERE ${ofRuns} AND "id" LIKE '%]%' AND NOT "removed" ORDER BY "position"`,
      ...ids,
    );
    const escalations = await database.query<{ runId: string; nodeId: string }>(
      `SELECT "runId", "nodeId" FROM "Escalation"
      WHERE ${ofRuns} AND "status" = 'OPEN' AND "kind" IN ('FAILURE', 'FLAGGED_OUTPUT')`,
      ...ids,
    );
    const rowsOf = lookupBy(rows, ({ runId }) => runId);
    const escalationsOf = lookupBy(escalations, ({ runId }) => runId);
    return (id) => loopsOf(rowsOf(id), new Set(escalationsOf(id).map(({ nodeId }) => nodeId)));
  });
}
