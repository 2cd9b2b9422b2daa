import {
  type Escalation,
  type Instance,
  type Json,
  type Mutation,
  parseJson,
  type Warning,
  type Workflow,
} from '@reweave/engine';
import {
  type ExchangeRecord,
  exchangeOf,
  placeholders,
  type Row,
  type Store,
  ValueReader,
  type WaitView,
} from '@reweave/runtime';
import { lookupBy } from '../lookup.ts';
import { type NodeRecord, type NodeRow, nodeRecord } from '../records.ts';
import { type ById, batched, type Loader } from './batch.ts';
import { type Loops, loopsOfRun } from './loops.ts';
import { waitsOfRun } from './waits.ts';

export interface RunLoaders {
  /** Parses some of a run's records, with their large values in place. */
  records<T extends object>(runId: string, texts: string[]): Promise<T[]>;
  nodeRecords(runId: string, rows: NodeRow[]): Promise<NodeRecord[]>;
  input: ById<Json>;
  workflow: ById<Workflow>;
  mutations: Loader<string, Mutation[]>;
  escalations: Loader<string, Escalation[]>;
  warnings: Loader<string, Warning[]>;
  nodes: Loader<{ runId: string; afterSeq: number }, NodeRow[]>;
  /** Less items and rounds, and all that is inside them. */
  unrepeatedNodes: RunLoaders['nodes'];
  loops: Loader<string, Loops>;
  waits: Loader<string, WaitView[]>;
  node: Loader<{ runId: string; id: string }, NodeRecord | undefined>;
  exchanges: Loader<{ runId: string; nodeId: string }, ExchangeRecord[]>;
  eventTypes: Loader<string, string[]>;
  events: Loader<{ runId: string; from: number; to: number }, Row.Event[]>;
}

/** The parsed text of one column, for each run. Plain SQL reads thousands of rows several times faster than Prisma. */
function recordsOfRun<Value>(
  { database }: Store,
  table: string,
  column: string,
  order: string,
): Loader<string, Value[]> {
  return batched(async (ids) => {
    const sql = `SELECT "runId", "${column}" AS "text" FROM "${table}" WHERE "runId" IN (${placeholders(ids)}) ORDER BY "runId", "${order}"`;
    const rowsOf = lookupBy(await database.query<{ runId: string; text: string }>(sql, ...ids), (row) => row.runId);
    return (id) => rowsOf(id).map(({ text }) => parseJson(text));
  });
}

function sourceOfRun<Value>(store: Store, column: string): ById<Value> {
  const loader = recordsOfRun<Value>(store, 'RunSource', column, 'runId');
  return { load: async (id) => (await loader.load(id))[0] };
}

function nodesOfRun({ database }: Store, condition = 'TRUE'): RunLoaders['nodes'] {
  return batched(async (keys) => {
    const values = keys.map(({ runId }) => runId);
    const sql = `SELECT "runId", "id", "status", "removed", "seq", "record" FROM "Node"
      WHERE "runId" IN (${placeholders(values)}) AND "seq" > $${values.length + 1} AND ${condition} ORDER BY "position"`;
    const rows = await database.query<NodeRow>(sql, ...values, Math.min(...keys.map(({ afterSeq }) => afterSeq)));
    const rowsOf = lookupBy(rows, (row) => row.runId);
    return ({ runId, afterSeq }) => rowsOf(runId).filter(({ seq }) => seq > afterSeq);
  });
}

/** The rows that meet the condition with any one list of values in place of its `?`s. */
function anyOf<Found>(
  { database }: Store,
  table: string,
  condition: string,
  lists: (string | number)[][],
): Promise<Found[]> {
  let place = 0;
  const conditions = lists.map(() => `(${condition.replaceAll('?', () => `$${++place}`)})`);
  return database.query(`SELECT * FROM "${table}" WHERE ${conditions.join(' OR ')}`, ...lists.flat());
}

export function runLoaders(store: Store): RunLoaders {
  async function records<T extends object>(runId: string, texts: string[]): Promise<T[]> {
    const parsed = texts.map((text) => parseJson<T>(text));
    await new ValueReader(store.database, runId).fill(parsed);
    return parsed;
  }
  async function nodeRecords(runId: string, rows: NodeRow[]): Promise<NodeRecord[]> {
    const nodes = await records<Instance>(
      runId,
      rows.map(({ record }) => record),
    );
    return nodes.map((node) => nodeRecord(runId, node));
  }
  return {
    records,
    nodeRecords,
    input: sourceOfRun(store, 'input'),
    workflow: sourceOfRun(store, 'workflow'),
    mutations: recordsOfRun(store, 'GraphMutation', 'record', 'number'),
    escalations: recordsOfRun(store, 'Escalation', 'record', 'number'),
    warnings: recordsOfRun(store, 'Warning', 'record', 'at'),
    nodes: nodesOfRun(store),
    unrepeatedNodes: nodesOfRun(store, `"id" NOT LIKE '%]%'`),
    loops: loopsOfRun(store),
    waits: waitsOfRun(store),
    node: batched(async (keys) => {
      const lists = keys.map(({ runId, id }) => [runId, id]);
      const rows = await anyOf<NodeRow>(store, 'Node', '"runId" = ? AND "id" = ?', lists);
      const nodes = (await Promise.all(rows.map((row) => nodeRecords(row.runId, [row])))).flat();
      const nodesOf = lookupBy(nodes, ({ runId, id }) => `${runId} ${id}`);
      return ({ runId, id }) => nodesOf(`${runId} ${id}`)[0];
    }),
    exchanges: batched(async (keys) => {
      const lists = keys.map(({ runId, nodeId }) => [runId, nodeId]);
      const rows = await anyOf<Row.Exchange>(store, 'Exchange', '"runId" = ? AND "nodeId" = ?', lists);
      const exchanges = await Promise.all(rows.map((row) => exchangeOf(store.database, row)));
      const exchangesOf = lookupBy(exchanges, ({ runId, nodeId }) => `${runId} ${nodeId}`);
      return ({ runId, nodeId }) => exchangesOf(`${runId} ${nodeId}`);
    }),
    eventTypes: batched(async (ids) => {
      const sql = `SELECT DISTINCT "runId", "type" FROM "Event" WHERE "runId" IN (${placeholders(ids)})`;
      const rowsOf = lookupBy(await store.database.query<Row.Event>(sql, ...ids), ({ runId }) => runId);
      return (id) =>
        rowsOf(id)
          .map(({ type }) => type)
          .sort();
    }),
    events: batched(async (keys) => {
      const lists = keys.map(({ runId, from, to }) => [runId, from, to]);
      const rows = await anyOf<Row.Event>(store, 'Event', '"runId" = ? AND "seq" BETWEEN ? AND ?', lists);
      const rowsOf = lookupBy(
        rows.sort((a, b) => a.seq - b.seq),
        (row) => row.runId,
      );
      return ({ runId, from, to }) => rowsOf(runId).filter(({ seq }) => seq >= from && seq <= to);
    }),
  };
}
