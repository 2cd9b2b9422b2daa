import type { PathStates } from '@reweave/engine';
import type { Prisma } from '@reweave/runtime';
import { SCOPED } from '../guards/scoping.ts';
import { inList, withoutNulls } from '../lists/filters.ts';
import { tableListing } from '../lists/listings.ts';
import { paginate } from '../lists/paging.ts';
import { mutationRecord } from '../records.ts';
import { builder } from './builder.ts';
import { connectionOf, pageArguments } from './connection.ts';
import { BreakerState, MutationType, SagaType, SystemFault } from './enums.ts';
import { Diagnosis } from './failure.ts';
import { GraphDiff } from './graph.ts';
import { GraphMutation } from './refs.ts';

const PathBreakers = builder.objectRef<PathStates>('PathBreakers').implement({
  description: "The breakers on a node's path.",
  fields: (t) => ({
    node: t.expose('node', { type: BreakerState, description: 'Its own.' }),
    skill: t.expose('skill', { type: BreakerState, description: "Its skill's." }),
    model: t.expose('model', { type: BreakerState, description: "The worse of its first model's and its provider's." }),
  }),
});

GraphMutation.implement({
  description: 'An entry of the mutation log. No graph changes without one.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Unique among all runs.' }),
    runId: t.exposeID('runId', { description: 'Its run.' }),
    workflow: t.exposeString('workflow', { description: "That run's workflow." }),
    repairId: t.exposeID('repairId', { description: 'Shared by the mutations of one repair.' }),
    at: t.expose('at', { type: 'DateTime', description: 'When it was applied.' }),
    type: t.expose('type', { type: MutationType, description: 'The kind of change.' }),
    summary: t.exposeString('summary', { description: 'What it did and why, in a sentence.' }),
    trigger: t.exposeString('trigger', { description: 'The failure that set it off, as `KIND: message`.' }),
    level: t.exposeInt('level', { description: 'Its level of the ladder, from 1 to 5.' }),
    strategy: t.exposeString('strategy', { nullable: true, description: 'Its rule, such as `MODEL_FAILOVER`.' }),
    saga: t.expose('saga', { type: SagaType, nullable: true, description: 'Whether it can be undone.' }),
    nodeId: t.exposeString('nodeId', { description: 'The node that was being repaired.' }),
    model: t.exposeString('model', { nullable: true, description: 'The model whose call failed, if one did.' }),
    nodeIds: t.exposeStringList('nodeIds', { description: 'The nodes that it touched.' }),
    wave: t.exposeInt('wave', { description: "The repaired node's depth in the graph." }),
    graphVersion: t.exposeInt('graphVersion', { description: "The graph's version once this was applied." }),
    diagnosis: t.expose('diagnosis', { type: Diagnosis, description: 'Why the node failed.' }),
    before: t.expose('before', {
      type: 'JSON',
      description: 'The touched nodes and their edges: `diff.before`, whole.',
    }),
    after: t.expose('after', { type: 'JSON', description: '`diff.after`, whole.' }),
    diff: t.field({ type: GraphDiff, description: 'The touched nodes.', resolve: (mutation) => mutation }),
    proposedBy: t.exposeString('proposedBy', { description: "`rule`, `planner`, or a person's name." }),
    decisionId: t.exposeID('decisionId', {
      nullable: true,
      description: 'The escalation whose decision it carries out, now or from memory.',
    }),
    breakers: t.expose('breakers', { type: PathBreakers, description: 'As they were at the time.' }),
    expectedCost: t.exposeFloat('expectedCost', {
      description: 'Of the whole repair, as a multiple of one run of the nodes that it repairs.',
    }),
    actualCost: t.exposeFloat('actualCost', { nullable: true, description: 'The same, once the repair is judged.' }),
    actualCostUsd: t.exposeFloat('actualCostUsd', { nullable: true, description: 'That cost in dollars.' }),
    helped: t.exposeBoolean('helped', { nullable: true, description: 'Null until the repair is judged.' }),
    compensation: t.exposeString('compensation', { description: 'How it is undone.' }),
    compensationLimits: t.exposeString('compensationLimits', { description: 'What undoing it cannot restore.' }),
    undoes: t.exposeID('undoes', { nullable: true, description: 'The mutation that this is the inverse of.' }),
  }),
});

const MutationFilter = builder.inputType('MutationFilter', {
  description: 'A mutation must meet every condition that is given.',
  fields: (t) => ({
    runId: t.id({ description: 'Its run.' }),
    workflow: t.string({ description: "That run's workflow." }),
    nodeId: t.string({ description: 'It repairs this node as written, or a helper of it.' }),
    model: t.string({ description: "It answers a failure of this model's." }),
    onePerRepair: t.boolean({
      description: 'If true, it is the first mutation of a repair, which is what `statistics` counts.',
    }),
    type: t.field({ type: [MutationType], description: 'One of these types.' }),
    level: t.intList({ description: 'One of these levels.' }),
    strategy: t.stringList({ description: 'One of these strategies.' }),
    system: t.field({ type: [SystemFault], description: 'Diagnosed as one of these.' }),
    helped: t.boolean({ description: 'Its repair was judged so.' }),
    from: t.field({ type: 'DateTime', description: 'At or after this time.' }),
    to: t.field({ type: 'DateTime', description: 'Before this time.' }),
  }),
});

const GraphMutationConnection = connectionOf(GraphMutation);

builder.queryFields((t) => ({
  graphMutation: t.field({
    extensions: SCOPED,
    type: GraphMutation,
    nullable: true,
    description: 'One entry of the mutation log, or null if there is none with this id.',
    args: { id: t.arg.id({ required: true, description: "The mutation's id." }) },
    resolve: (_, { id }, { loaders }) => loaders.mutation.load(id),
  }),
  mutationLog: t.field({
    extensions: SCOPED,
    type: GraphMutationConnection,
    description: 'The mutations of all runs, newest first.',
    args: { filter: t.arg({ type: MutationFilter, description: 'Which mutations.' }), ...pageArguments },
    resolve: (_, args, { db, settings, scope }) => {
      const { type, level, strategy, system, from, to, onePerRepair, ...equal } = withoutNulls(args.filter);
      const lists = { type: inList(type), level: inList(level), strategy: inList(strategy), system: inList(system) };
      // A bound on the time makes SQLite count in the index that holds every filter, rather than in the wide rows.
      const at = { gte: from ?? (equal.runId ? undefined : 0), lt: to };
      const repairCostUsd = onePerRepair ? { not: null } : undefined;
      const where: Prisma.GraphMutationWhereInput = {
        ...equal,
        ...lists,
        workflow: scope.where(equal.workflow),
        at,
        repairCostUsd,
      };
      // The mutations of one repair have one time, and as text `m10` would sort before `m9`.
      const order = { at: 'number', runId: 'string', number: 'number' } as const;
      return paginate(args, settings.limits, tableListing(db.graphMutation, where, { order, view: mutationRecord }));
    },
  }),
}));

builder.subscriptionField('mutationApplied', (t) =>
  t.field({
    extensions: SCOPED,
    type: GraphMutation,
    description: 'Each new entry of the mutation log.',
    subscribe: (_, __, { feeds, onOverflow }) => feeds.mutation.follow(onOverflow),
    resolve: (mutation) => mutation,
  }),
);
