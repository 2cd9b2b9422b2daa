import { type EffectReport, effectReports, type Instance, parseJson, ReweaveError, restore } from '@reweave/engine';
import {
  applyDiffs,
  escalationView,
  graphMutationView,
  graphNodeView,
  parentIdOf,
  warningView,
} from '@reweave/runtime';
import type { ApiContext } from '../context.ts';
import { found } from '../found.ts';
import { checkSize, type PageArguments } from '../lists/paging.ts';
import { lookupBy } from '../lookup.ts';
import { builder } from './builder.ts';
import { NodeStatus, SideEffectStatus } from './enums.ts';
import { GraphNode } from './graph.ts';
import { Escalation, GraphMutation, Run, RunNode, Warning } from './refs.ts';

export const SideEffect = builder.objectRef<EffectReport>('SideEffect').implement({
  description: 'Something that a node did to the world.',
  fields: (t) => ({
    nodeId: t.exposeString('nodeId', { description: 'The node that did it.' }),
    status: t.expose('status', { type: SideEffectStatus, description: 'Whether it stands.' }),
    undoable: t.exposeBoolean('undoable', { description: 'Whether an abort would undo it.' }),
    summary: t.exposeString('summary', { description: 'What an abort would do about it, in a sentence.' }),
  }),
});

const sliceArguments = builder.args((t) => ({
  first: t.int({ description: 'How many to give. The default is all.' }),
  after: t.string({ description: 'Only those after the one with this id.' }),
}));

function slice<T>(items: T[], idOf: (item: T) => string, { first, after }: PageArguments, context: ApiContext): T[] {
  const start = after ? items.findIndex((item) => idOf(item) === after) + 1 : 0;
  if (after && start === 0) throw new ReweaveError('BAD_USER_INPUT', `Nothing in this list has the id "${after}".`);
  const size = typeof first === 'number' ? checkSize('first', first, context.settings.limits.nodes) : items.length;
  context.allowance.spendNodes(Math.min(size, items.length));
  return items.slice(start, start + size);
}

/** The node and all that is computed from it. A node around it is too, but not all else that is inside that one. */
function withConsumers(nodes: Instance[], id: string): Set<string> {
  const edges = nodes.flatMap(({ spec, parent, origin, scope }) => {
    const previous = origin === 'round' ? [`${parent}[${(scope?.round ?? 0) - 1}]`] : [];
    return [...spec.needs, ...previous].map((need) => ({ need, consumer: spec.id }));
  });
  const edgesFrom = lookupBy(edges, ({ need }) => need);
  const childrenOf = lookupBy(nodes, ({ parent }) => parent ?? '');
  const around: string[] = [];
  for (let outer = parentIdOf(id); outer; outer = parentIdOf(outer)) around.push(outer);
  const reached = new Set([id, ...around.flatMap(edgesFrom).map(({ consumer }) => consumer)]);
  for (const each of reached) {
    for (const { consumer } of edgesFrom(each)) reached.add(consumer);
    for (const { spec } of childrenOf(each)) reached.add(spec.id);
  }
  return new Set([...reached, ...around]);
}

const idOf = ({ id }: { id: string }): string => id;

builder.objectFields(Run, (t) => ({
  nodes: t.field({
    type: [RunNode],
    description: 'Its nodes, in the order in which they came into the graph.',
    args: {
      ...sliceArguments,
      status: t.arg({ type: [NodeStatus], description: 'Only those in one of these states.' }),
      repeated: t.arg.boolean({ description: 'False leaves out items and rounds, and the nodes inside them.' }),
      changedSince: t.arg.int({
        description: 'Only those that changed after this `seq`, and with them those that were removed.',
      }),
    },
    resolve: async (run, { status, repeated, changedSince, first, after }, context) => {
      const whole = typeof changedSince !== 'number';
      // Before anything is read, so that a page of large runs is refused quickly.
      if (whole) context.allowance.spendNodes(run.nodeCount);
      const loader = repeated === false ? context.loaders.unrepeatedNodes : context.loaders.nodes;
      const rows = await loader.load({ runId: run.id, afterSeq: changedSince ?? -1 });
      // The node that `after` names may have changed state since the last page.
      const rest = after ? slice(rows, idOf, { after }, context) : rows;
      const wanted = rest.filter((row) => !(whole && row.removed) && (!status || status.some((s) => s === row.status)));
      return context.loaders.nodeRecords(run.id, slice(wanted, idOf, { first }, context));
    },
  }),
  node: t.field({
    type: RunNode,
    nullable: true,
    description: 'One node, even if it was removed.',
    args: { id: t.arg.string({ required: true, description: "The node's id." }) },
    resolve: (run, { id }, { loaders }) => loaders.node.load({ runId: run.id, id }),
  }),
  graph: t.field({
    type: [GraphNode],
    description: 'Its outermost graph at one version.',
    args: { version: t.arg.int({ description: 'From 0, as written, to `graphVersion`, which is the default.' }) },
    resolve: async ({ id, graphVersion, nodeCount }, args, { loaders, allowance }) => {
      const version = args.version ?? graphVersion;
      if (version < 0 || version > graphVersion) {
        throw new ReweaveError('BAD_USER_INPUT', `This run's graph has the versions 0 to ${graphVersion}.`);
      }
      allowance.spendNodes(nodeCount);
      const [workflow, mutations] = await Promise.all([loaders.workflow.load(id), loaders.mutations.load(id)]);
      const applied = mutations.filter((mutation) => mutation.graphVersion <= version);
      return applyDiffs(found(workflow, 'run', id).nodes, applied)
        .map(graphNodeView)
        .filter(({ parent }) => !parent);
    },
  }),
  mutations: t.field({
    type: [GraphMutation],
    description: 'Its part of the mutation log, oldest first.',
    args: sliceArguments,
    resolve: async ({ id: runId, workflow }, args, context) =>
      slice(await context.loaders.mutations.load(runId), idOf, args, context).map((mutation) =>
        graphMutationView(mutation, { runId, workflow }),
      ),
  }),
  escalations: t.field({
    type: [Escalation],
    description: 'Its escalations, oldest first.',
    args: sliceArguments,
    resolve: async ({ id: runId, workflow }, args, context) =>
      slice(await context.loaders.escalations.load(runId), idOf, args, context).map((escalation) =>
        escalationView(escalation, { runId, workflow }),
      ),
  }),
  warnings: t.field({
    type: [Warning],
    description: 'Its warnings, oldest first.',
    args: sliceArguments,
    resolve: async ({ id: runId, workflow }, args, context) =>
      slice(await context.loaders.warnings.load(runId), idOf, args, context).map((warning) =>
        warningView(warning, { runId, workflow }),
      ),
  }),
  sideEffects: t.field({
    type: [SideEffect],
    description: 'The side effects that stand, and what an abort would do about each.',
    args: {
      from: t.arg.string({
        description: 'Only those of this node and of the nodes computed from it, which a redo of it affects.',
      }),
    },
    resolve: async ({ id, head, nodeCount }, { from }, { loaders, allowance }) => {
      allowance.spendNodes(nodeCount);
      const [workflow, rows] = await Promise.all([
        loaders.workflow.load(id),
        loaders.nodes.load({ runId: id, afterSeq: -1 }),
      ]);
      const nodes = rows.map((row) => parseJson<Instance>(row.record));
      const unread = { input: null, mutations: [], escalations: [], deadLetters: [], warnings: [] };
      const reports = effectReports(restore({ ...unread, workflow: found(workflow, 'run', id), head, nodes }));
      const wanted = typeof from === 'string' && withConsumers(nodes, from);
      return wanted ? reports.filter(({ nodeId }) => wanted.has(nodeId)) : reports;
    },
  }),
}));
