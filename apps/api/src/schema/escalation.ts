import type { Skill as SkillDefinition, LadderStep as Step } from '@reweave/engine';
import type { EditableView, Prisma, RecommendationView } from '@reweave/runtime';
import { asOfNow } from '../decisions/file-change.ts';
import { found } from '../found.ts';
import { SCOPED } from '../guards/scoping.ts';
import { inList, withoutNulls } from '../lists/filters.ts';
import { tableListing } from '../lists/listings.ts';
import { paginate } from '../lists/paging.ts';
import { escalationRecord } from '../records.ts';
import { builder } from './builder.ts';
import { connectionOf, pageArguments } from './connection.ts';
import { Audience, EscalationKind, EscalationStatus, enumOf, ResolutionAction } from './enums.ts';
import { Diagnosis, Failure } from './failure.ts';
import { Repair } from './graph.ts';
import { Escalation, Incident, Run, RunNode } from './refs.ts';
import { Budget } from './run.ts';

export const LadderStep = builder.objectRef<Step>('LadderStep').implement({
  description: 'What one level of the ladder did.',
  fields: (t) => ({
    level: t.exposeInt('level', { description: 'From 1 to 5.' }),
    summary: t.exposeString('summary', { description: 'What it tried, or why it had nothing to try.' }),
  }),
});

const Recommendation = builder.objectRef<RecommendationView>('Recommendation').implement({
  description: 'A decision that is ready to take.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'For `recommendationId`. Unique in its escalation only.' }),
    title: t.exposeString('title', { description: 'What it does.' }),
    detail: t.exposeString('detail', { description: 'Why it may help, and what it risks.' }),
    action: t.expose('action', { type: ResolutionAction, description: 'The kind of decision.' }),
    expectedCost: t.exposeFloat('expectedCost', { description: 'As a multiple of one run of the node.' }),
    repair: t.expose('repair', { type: Repair, nullable: true, description: 'With `APPLY_PATCH`: the graph diff.' }),
    budget: t.expose('budget', { type: Budget, nullable: true, description: 'With `RAISE_BUDGET`: the new limits.' }),
  }),
});

const Skill = builder.objectRef<SkillDefinition>('Skill').implement({
  description: 'A named way to do a job, which a patch may use.',
  fields: (t) => ({
    name: t.exposeString('name', { description: 'What a patch knows it by.' }),
    description: t.exposeString('description', { nullable: true, description: 'What its author says of it.' }),
  }),
});

const Editable = builder.objectRef<EditableView>('Editable').implement({
  description: "A key of an action's `with` that its approver may change.",
  fields: (t) => ({
    key: t.exposeString('key', { description: 'Its name.' }),
    value: t.expose('value', { type: 'JSON', nullable: true, description: 'What it is if it is left alone.' }),
  }),
});

Escalation.implement({
  description: 'A question to a person about one node of one run.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Unique among all runs.' }),
    runId: t.exposeID('runId', { description: 'Its run.' }),
    workflow: t.exposeString('workflow', { description: "That run's workflow." }),
    nodeId: t.exposeString('nodeId', { nullable: true, description: 'Its node.' }),
    kind: t.expose('kind', { type: EscalationKind, description: 'Why a person is asked.' }),
    ofRun: t.exposeBoolean('ofRun', {
      description:
        'It holds a whole run after a restore: `APPROVE` lets that go on, and `SKIP` ends it and undoes nothing.',
    }),
    incidentId: t.exposeID('incidentId', { description: 'Shared by escalations with one cause.' }),
    status: t.expose('status', { type: EscalationStatus, description: 'Whether it still waits.' }),
    audience: t.expose('audience', { type: Audience, description: 'Whom it is for.' }),
    summary: t.string({
      description:
        "What is wrong, in one sentence that quotes the error. Another follows if the workflow's file has changed.",
      resolve: async (escalation, _, context) => (await asOfNow(escalation, context)).summary,
    }),
    openedAt: t.expose('openedAt', { type: 'DateTime', description: 'When it opened.' }),
    deadlineAt: t.expose('deadlineAt', { type: 'DateTime', nullable: true, description: 'When it times out.' }),
    failure: t.expose('failure', { type: Failure, nullable: true, description: 'The failure that opened it.' }),
    diagnosis: t.expose('diagnosis', { type: Diagnosis, nullable: true, description: "That failure's diagnosis." }),
    ladder: t.expose('ladder', {
      type: [LadderStep],
      description: 'What each level tried, or why it had nothing to try.',
    }),
    recommendations: t.field({
      type: [Recommendation],
      description: "Best first. If the node's definition has changed, one retries it with the new one.",
      resolve: async (escalation, _, context) => (await asOfNow(escalation, context)).recommendations,
    }),
    actions: t.expose('actions', { type: [ResolutionAction], description: 'The decisions that it accepts.' }),
    rememberable: t.expose('rememberable', {
      type: [ResolutionAction],
      description: 'Those of them that `remember` would apply to a later failure.',
    }),
    costUsd: t.exposeFloat('costUsd', { description: 'What had been spent when it opened.' }),
    tokens: t.exposeFloat('tokens', { description: 'The same in tokens.' }),
    pendingAction: t.expose('pendingAction', {
      type: 'JSON',
      nullable: true,
      description: 'The exact action that waits for approval, with secrets redacted.',
    }),
    editable: t.expose('editable', { type: [Editable], description: 'What `APPROVE` may change through `with`.' }),
    edits: t.expose('edits', { type: 'JSON', nullable: true, description: 'The `with` that it was approved with.' }),
    rejectionSkips: t.boolean({
      description: 'Whether `REJECT` would skip its node. If not, it would cancel the run.',
      resolve: async ({ runId, nodeId }, _, { loaders }) => {
        const node = await loaders.node.load({ runId, id: nodeId });
        return node?.survivesRejection ?? false;
      },
    }),
    title: t.exposeString('title', {
      nullable: true,
      description: "An approval's `title`. The summary starts with it.",
    }),
    question: t.exposeString('question', {
      nullable: true,
      description: 'What an `ask` node asks. `PROVIDE_OUTPUT` answers it.',
    }),
    schema: t.field({
      type: 'JSON',
      nullable: true,
      description: 'The JSON Schema that an answer or a supplied output must fit.',
      resolve: async ({ runId, nodeId }, _, { loaders }) =>
        (await loaders.node.load({ runId, id: nodeId }))?.spec.schema,
    }),
    parked: t.exposeBoolean('parked', {
      description: 'Whether its node waits for a provider or a service, and goes on by itself once that is back.',
    }),
    quietUntil: t.expose('quietUntil', {
      type: 'DateTime',
      nullable: true,
      description: 'When its `retry.for` ends. Until then nobody is notified. An optional node then takes its default.',
    }),
    parkedOn: t.exposeIDList('parkedOn', {
      description: 'The breakers that its node is parked on. It closes itself once one lets the node through.',
    }),
    affectedNodeIds: t.exposeStringList('affectedNodeIds', { description: 'What was computed from a wrong output.' }),
    resolvedBy: t.exposeString('resolvedBy', {
      nullable: true,
      description: 'Who decided, or `reweave` if it closed itself or timed out.',
    }),
    resolvedAt: t.expose('resolvedAt', { type: 'DateTime', nullable: true, description: 'When it closed.' }),
    resolvedWith: t.expose('resolvedWith', { type: ResolutionAction, nullable: true, description: 'The decision.' }),
    note: t.exposeString('note', { nullable: true, description: 'Why it was decided so.' }),
    suppliedOutput: t.expose('suppliedOutput', {
      type: 'JSON',
      nullable: true,
      description: 'The output, if it was decided with `PROVIDE_OUTPUT`.',
    }),
    appliedPatch: t.expose('appliedPatch', {
      type: 'JSON',
      nullable: true,
      description: 'The patch that was applied.',
    }),
    newBudget: t.expose('newBudget', { type: Budget, nullable: true, description: 'The limits that were set.' }),
    description: t.string({
      nullable: true,
      description: "Its node's `description`.",
      resolve: async ({ runId, nodeId }, _, { loaders }) =>
        (await loaders.node.load({ runId, id: nodeId }))?.spec.description,
    }),
    skills: t.field({
      type: [Skill],
      description: 'Those of the definition that its run started with.',
      resolve: async ({ runId }, _, { loaders }) => found(await loaders.workflow.load(runId), 'run', runId).skills,
    }),
    run: t.field({
      type: Run,
      description: 'Its run, whose `sideEffects` say what an abort would undo.',
      resolve: async ({ runId }, _, { loaders }) => found(await loaders.run.load(runId), 'run', runId),
    }),
    node: t.field({
      type: RunNode,
      nullable: true,
      description: 'Its node, whose `attempts` are the failure trace.',
      resolve: ({ runId, nodeId }, _, { loaders }) => loaders.node.load({ runId, id: nodeId }),
    }),
    incident: t.field({
      type: Incident,
      description: 'Its incident, as that is now.',
      resolve: async ({ incidentId }, _, { loaders }) =>
        found(await loaders.incident.load(incidentId), 'incident', incidentId),
    }),
  }),
});

const EscalationFilter = builder.inputType('EscalationFilter', {
  description: 'An escalation must meet every condition that is given.',
  fields: (t) => ({
    runId: t.id({ description: 'Its run.' }),
    workflow: t.string({ description: "That run's workflow." }),
    incidentId: t.id({ description: 'Its incident.' }),
    status: t.field({ type: [EscalationStatus], description: 'One of these states.' }),
    kind: t.field({ type: [EscalationKind], description: 'One of these kinds.' }),
    audience: t.field({ type: [Audience], description: 'One of these audiences.' }),
  }),
});

const EscalationOrder = enumOf(
  'EscalationOrder',
  ['OPENED', 'CLOSED'],
  'The time by which a list is ordered. `CLOSED` leaves out those that are open.',
);

const EscalationConnection = connectionOf(Escalation);

builder.queryFields((t) => ({
  escalation: t.field({
    extensions: SCOPED,
    type: Escalation,
    nullable: true,
    description: 'One escalation, or null if there is none with this id.',
    args: { id: t.arg.id({ required: true, description: "The escalation's id." }) },
    resolve: (_, { id }, { loaders }) => loaders.escalation.load(id),
  }),
  escalations: t.field({
    extensions: SCOPED,
    type: EscalationConnection,
    description: 'The escalations of all runs, newest first.',
    args: {
      filter: t.arg({ type: EscalationFilter, description: 'Which escalations.' }),
      order: t.arg({ type: EscalationOrder, description: '`OPENED` if absent.' }),
      ...pageArguments,
    },
    resolve: (_, args, { db, settings, scope }) => {
      const { status, kind, audience, ...equal } = withoutNulls(args.filter);
      const byClosing = args.order === 'CLOSED';
      // Such a condition adds nothing, and would lead SQLite to an index that does not give the order.
      const isImplied = byClosing && status?.includes('RESOLVED') && status.includes('EXPIRED');
      const where: Prisma.EscalationWhereInput = {
        ...equal,
        workflow: scope.where(equal.workflow),
        closedAt: byClosing ? { not: null } : undefined,
        status: isImplied ? undefined : inList(status),
        kind: inList(kind),
        audience: inList(audience),
      };
      return paginate(
        args,
        settings.limits,
        tableListing(db.escalation, where, {
          order: { [byClosing ? 'closedAt' : 'openedAt']: 'number', id: 'string' },
          view: escalationRecord,
        }),
      );
    },
  }),
}));

builder.subscriptionField('escalationChanged', (t) =>
  t.field({
    extensions: SCOPED,
    type: Escalation,
    description: 'An escalation as it opens or closes, and one of an incident when that is taken or released.',
    subscribe: (_, __, { feeds, onOverflow }) => feeds.escalation.follow(onOverflow),
    resolve: (escalation) => escalation,
  }),
);
