// A run's items and rounds, in answers whose size does not follow their number.

import { ReweaveError } from '@reweave/engine';
import type { ApiContext } from '../context.ts';
import { checkSize } from '../lists/paging.ts';
import { ITEM_STATES, type Item, type ItemState, itemsAround, type Loops } from '../loaders/loops.ts';
import { loadNodes } from '../loaders/nodes.ts';
import type { NodeRow } from '../records.ts';
import { builder } from './builder.ts';
import { enumOf } from './enums.ts';
import { Run, RunNode } from './refs.ts';

/** How many of one node's items or rounds an outline has. */
const SAMPLE = 3;
const PAGE = 20;

interface ProgressRecord {
  runId: string;
  nodeId: string;
  items: Item[];
}

interface OutlineRecord {
  runId: string;
  nodeIds: string[];
  loops: ProgressRecord[];
}

const inState = (items: Item[], state: ItemState): Item[] => items.filter((item) => item.state === state);

function sampleOf(items: Item[], wanted: string[]): Item[] {
  const troubled = [...inState(items, 'FAILED'), ...inState(items, 'WAITING')];
  const ranked = [...troubled, ...items.slice(0, 1), ...items.slice(-SAMPLE).reverse()];
  const chosen = [...new Set(ranked)].slice(0, SAMPLE);
  return items.filter((item) => chosen.includes(item) || wanted.includes(item.id));
}

function outlineOf(runId: string, { items, inner }: Loops, around: string): OutlineRecord {
  const outline: OutlineRecord = { runId, nodeIds: [], loops: [] };
  const wanted = itemsAround(around);
  const shown = new Set<string>();
  // A loop comes after the item that it is in.
  for (const [nodeId, all] of items) {
    if (!itemsAround(nodeId).every((id) => shown.has(id))) continue;
    outline.loops.push({ runId, nodeId, items: all });
    for (const { id } of sampleOf(all, wanted)) {
      shown.add(id);
      outline.nodeIds = outline.nodeIds.concat(id, inner.get(id) ?? []);
    }
  }
  return outline;
}

const State = enumOf(
  'ItemState',
  ITEM_STATES,
  'An item or a round is `FAILED` or `WAITING` if any node inside it is. One that was cut off or undone is `PENDING`.',
);

const first = builder.args((t) => ({ first: t.int({ description: `How many to give. The default is ${PAGE}.` }) }));

function sizeOf(asked: number | null | undefined, { settings }: ApiContext): number {
  return typeof asked === 'number' ? checkSize('first', asked, settings.limits.nodes) : PAGE;
}

const Progress = builder.objectRef<ProgressRecord>('Progress').implement({
  description: 'How far the items of an `each`, or the rounds of a `repeat`, have come.',
  fields: (t) => {
    const count = (state: ItemState, description: string) =>
      t.int({ description, resolve: ({ items }) => inState(items, state).length });
    return {
      nodeId: t.exposeString('nodeId', { description: 'The node that holds them.' }),
      total: t.int({ description: 'Its items, or its rounds so far.', resolve: ({ items }) => items.length }),
      done: count('DONE', 'Those that have completed.'),
      skipped: count('SKIPPED', 'Those that were dropped or rejected.'),
      running: count('RUNNING', 'Those that are under way.'),
      waiting: count('WAITING', 'Those that wait for an approval, an answer, a time or an event.'),
      failed: count('FAILED', 'Those that have failed, and that no repair is working on.'),
      failedNodes: t.field({
        type: [RunNode],
        description: 'For each of those, the node that failed: the item itself, or one inside it.',
        args: first,
        resolve: ({ runId, items }, args, context) =>
          loadNodes(
            runId,
            items.flatMap(({ failedId }) => failedId ?? []).slice(0, sizeOf(args.first, context)),
            context,
          ),
      }),
      items: t.field({
        type: [RunNode],
        description: 'The items or rounds, in the order in which they came.',
        args: {
          ...first,
          skip: t.arg.int({ description: 'How many to pass over.' }),
          state: t.arg({ type: State, description: 'Only those in this state.' }),
        },
        resolve: ({ runId, items }, { first, skip, state }, context) => {
          const start = skip ?? 0;
          if (start < 0) throw new ReweaveError('BAD_USER_INPUT', '`skip` cannot be negative.');
          const page = (state ? inState(items, state) : items).slice(start, start + sizeOf(first, context));
          return loadNodes(
            runId,
            page.map(({ id }) => id),
            context,
          );
        },
      }),
    };
  },
});

const Outline = builder.objectRef<OutlineRecord>('Outline').implement({
  description: `Up to ${SAMPLE} items or rounds of each node that has any: those that failed or wait, then the first and the last.`,
  fields: (t) => ({
    nodes: t.field({
      type: [RunNode],
      description: 'Those items and rounds, and the nodes inside them.',
      resolve: ({ runId, nodeIds }, _, context) => loadNodes(runId, nodeIds, context),
    }),
    loops: t.expose('loops', { type: [Progress], description: 'The progress of the nodes that hold them.' }),
  }),
});

builder.objectField(RunNode, 'progress', (t) =>
  t.field({
    type: Progress,
    nullable: true,
    description: 'Of its items or rounds. Null unless its `kind` is `each` or `repeat`.',
    resolve: async ({ runId, id: nodeId, kind }, _, { loaders }) =>
      kind === 'each' || kind === 'repeat'
        ? { runId, nodeId, items: (await loaders.loops.load(runId)).items.get(nodeId) ?? [] }
        : null,
  }),
);

builder.objectFields(Run, (t) => ({
  outline: t.field({
    type: Outline,
    description: 'With `nodes(repeated: false)`, enough to draw a run with any number of items.',
    args: { around: t.arg.string({ description: 'Also the items and rounds that this node is, or is inside.' }) },
    resolve: async ({ id, nodeCount }, { around }, { loaders, allowance }) => {
      allowance.spendNodes(nodeCount);
      return outlineOf(id, await loaders.loops.load(id), around ?? '');
    },
  }),
  findNodes: t.field({
    type: [RunNode],
    description: 'Its nodes at any depth whose ids hold a text, the shortest ids first.',
    args: { ...first, text: t.arg.string({ required: true, description: 'Plain text, in any letter case.' }) },
    resolve: async ({ id, nodeCount }, { text, first }, context) => {
      context.allowance.spendNodes(nodeCount);
      const rows = await context.runtime.store.database.query<NodeRow>(
        `SELECT * FROM "Node" WHERE "runId" = $1 AND NOT "removed" AND lower("id") LIKE lower($2) ESCAPE '!'
        ORDER BY length("id"), "position" LIMIT $3`,
        id,
        `%${text.replace(/[!%_]/g, '!$&')}%`,
        sizeOf(first, context),
      );
      return context.loaders.nodeRecords(id, rows);
    },
  }),
}));
