// How far a run's items and rounds have come. Of 20,000 it reads two short columns each, and no record of a sound one.
import { type Instance, parseJson } from '@reweave/engine';
import { parentIdOf, type Store } from '@reweave/runtime';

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
  /** Every other node within an item or a round, by the nearest that it is or helps or runs in. */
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

const NODES = `SELECT "id", "status", CASE WHEN "status" = 'FAILED' THEN "record" END AS "record" FROM "Node"
  WHERE "runId" = $1 AND "id" LIKE '%]%' AND NOT "removed" ORDER BY "position"`;
const ESCALATED = `SELECT "nodeId" FROM "Escalation"
  WHERE "runId" = $1 AND "status" = 'OPEN' AND "kind" IN ('FAILURE', 'FLAGGED_OUTPUT')`;

/** The items and rounds on a node's path, outermost first. */
export function itemsAround(id: string): string[] {
  return [...id.matchAll(/]/g)].map(({ index }) => id.slice(0, index + 1));
}

function hasFailed(record: string | null): boolean {
  const phase = record === null ? undefined : parseJson<Instance>(record).phase;
  return phase?.type === 'Failed' && !phase.interrupted;
}

function append<T>(lists: Map<string, T[]>, key: string, value: T): void {
  if (!lists.get(key)?.push(value)) lists.set(key, [value]);
}

export async function readLoops({ database }: Store, runId: string): Promise<Loops> {
  const loops: Loops = { items: new Map(), inner: new Map() };
  const rows = await database.query<{ id: string; status: string; record: string | null }>(NODES, runId);
  if (rows.length === 0) return loops;
  const escalated = new Set((await database.query<{ nodeId: string }>(ESCALATED, runId)).map(({ nodeId }) => nodeId));
  const byId = new Map<string, Item>();
  for (const { id, status, record } of rows) {
    if (id.endsWith(']')) {
      const item: Item = { id, state: STATES[status] ?? 'PENDING' };
      byId.set(id, item);
      append(loops.items, parentIdOf(id) ?? '', item);
    } else append(loops.inner, id.slice(0, id.lastIndexOf(']') + 1), id);

    const failed = escalated.has(id) || hasFailed(record);
    if (!failed && status !== 'WAITING') continue;
    for (const item of itemsAround(id).flatMap((around) => byId.get(around) ?? [])) {
      if (failed) item.failedId ??= id;
      item.state = item.failedId ? 'FAILED' : 'WAITING';
    }
  }
  return loops;
}
