import { type Prescription as Answer, diagnose, type Question, type NodeSketch as Sketch } from '@reweave/engine';
import { diagnosisView, toJson } from '@reweave/runtime';
import { SCOPED } from '../guards/scoping.ts';
import { builder } from './builder.ts';
import { MutationType, SagaType } from './enums.ts';
import { LadderStep } from './escalation.ts';
import { Diagnosis } from './failure.ts';

const NodeSketch = builder.objectRef<Sketch>('NodeSketch').implement({
  description: "A node of the caller's graph, as a mutation finds or leaves it.",
  fields: (t) => ({
    id: t.exposeString('id', { description: 'One that a repair adds has a `:` in it.' }),
    needs: t.exposeStringList('needs', { description: 'The nodes that it waits for.' }),
    skill: t.exposeString('skill', { nullable: true, description: 'The skill that does its job.' }),
    models: t.stringList({ description: 'Its fallback chain.', resolve: ({ models }) => models ?? [] }),
    role: t.exposeString('role', { nullable: true, description: 'Why a repair adds it, such as `part` or `draft`.' }),
    dropped: t.boolean({ description: 'It is not to run.', resolve: ({ dropped }) => dropped ?? false }),
  }),
});

const ProposedMutation = builder.objectRef<Answer['repair']['mutations'][number]>('ProposedMutation').implement({
  description: "A change to make to the caller's graph. Nodes that are only in `before` go.",
  fields: (t) => ({
    type: t.expose('type', { type: MutationType, description: 'The kind of change.' }),
    saga: t.expose('saga', { type: SagaType, nullable: true, description: 'Whether it can be undone.' }),
    summary: t.exposeString('summary', { description: 'What it does and why, in a sentence.' }),
    before: t.expose('before', { type: [NodeSketch], description: 'The touched nodes, as it finds them.' }),
    after: t.expose('after', { type: [NodeSketch], description: 'As it leaves them.' }),
  }),
});

const ProposedRepair = builder.objectRef<Answer['repair']>('ProposedRepair').implement({
  description: 'What Reweave would do next.',
  fields: (t) => ({
    level: t.exposeInt('level', { description: 'Its level of the ladder. At 5, nothing is left but to ask a person.' }),
    strategy: t.exposeString('strategy', { description: 'The rule that proposes it, such as `SPLIT`.' }),
    expectedCost: t.exposeFloat('expectedCost', { description: 'As a multiple of one run of the nodes it repairs.' }),
    delayMs: t.exposeFloat('delayMs', { nullable: true, description: 'How long to wait before the next try.' }),
    mutations: t.expose('mutations', {
      type: [ProposedMutation],
      description: 'In order. Those that undo an earlier repair come first.',
    }),
  }),
});

const Prescription = builder.objectRef<Answer>('Prescription').implement({
  description: 'What Reweave makes of a failure.',
  fields: (t) => ({
    nodeId: t.exposeString('nodeId', { description: 'The node at fault, which may be one that the failure blames.' }),
    diagnosis: t.field({
      type: Diagnosis,
      description: 'Why it failed.',
      resolve: ({ diagnosis }) => diagnosisView(diagnosis),
    }),
    repair: t.expose('repair', { type: ProposedRepair, description: 'The repair that it would apply.' }),
    ladder: t.expose('ladder', { type: [LadderStep], description: 'What each level made of it.' }),
  }),
});

builder.queryField('diagnose', (t) =>
  t.field({
    extensions: SCOPED,
    type: Prescription,
    description: 'The mutator as a service, for those who keep their own executor. It runs and stores nothing.',
    args: {
      question: t.arg({
        type: 'JSON',
        required: true,
        description:
          '`nodes`, `nodeId`, and a `failure` or `scores`. It may have `earlierFailures`, `history`, `skills` and `models`.',
      }),
    },
    resolve: (_, { question }, { settings, allowance }) => {
      // Its work follows the size of the question, which aliases could otherwise multiply.
      allowance.spendOn(question);
      return diagnose(toJson(question, 'The question', settings.limits) as Question);
    },
  }),
);
