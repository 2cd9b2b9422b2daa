import type { GraphChangeView, GraphDiffView, GraphNodeView, RepairView } from '@reweave/runtime';
import { builder } from './builder.ts';
import { MutationType } from './enums.ts';

export const GraphNode = builder.objectRef<GraphNodeView>('GraphNode').implement({
  description: "A node's definition in one version of a graph.",
  fields: (t) => ({
    id: t.exposeString('id', { description: 'Unique in its graph only. One that a repair added has a `:` in it.' }),
    needs: t.exposeStringList('needs', { description: 'The nodes that it waits for.' }),
    needsAny: t.exposeStringList('needsAny', { description: 'Those of them of which one that ran is enough.' }),
    parent: t.exposeString('parent', { nullable: true, description: 'The node that it is inside.' }),
    if: t.exposeString('if', { nullable: true, description: 'The condition without which it is skipped.' }),
    each: t.exposeString('each', { nullable: true, description: 'The template that gives its items.' }),
    until: t.exposeString('until', { nullable: true, description: 'The condition that ends its rounds.' }),
    maxRounds: t.exposeInt('maxRounds', { nullable: true, description: 'The `max` of its `repeat`.' }),
    tools: t.exposeStringList('tools', {
      description: 'What its model may call: skills, `server/tool` and `server/*`.',
    }),
    maxTurns: t.exposeInt('maxTurns', { nullable: true, description: 'With tools: the most model calls.' }),
    workflow: t.exposeString('workflow', { nullable: true, description: 'The other workflow that it runs.' }),
    event: t.exposeString('event', { nullable: true, description: 'The event that it waits for.' }),
    action: t.exposeString('action', {
      description:
        'As in a file, with `group` for `nodes`. Repairs also make `join`, `joint` and `pick`. In a run, the node that holds items or rounds has `each` or `repeat`.',
    }),
    skill: t.exposeString('skill', { nullable: true, description: 'The skill that its action comes from.' }),
    models: t.exposeStringList('models', { description: 'Its fallback chain. Empty if it calls no model.' }),
    prompt: t.exposeString('prompt', { nullable: true, description: "Its prompt's template." }),
    restatement: t.exposeString('restatement', {
      nullable: true,
      description: 'Text that a repair put before the prompt.',
    }),
    role: t.exposeString('role', {
      nullable: true,
      description: 'Why a repair added it: `part`, `field`, `draft`, `specialist`, `filler`, `joint` or `patch`.',
    }),
    helperOf: t.exposeString('helperOf', { nullable: true, description: 'The node that it was added for.' }),
    dropped: t.exposeBoolean('dropped', { description: 'It does not run, and its consumers get its default.' }),
  }),
});

export const GraphDiff = builder.objectRef<GraphDiffView>('GraphDiff').implement({
  description: 'The nodes that a change touches. Those that are only in `before` go.',
  fields: (t) => ({
    before: t.expose('before', { type: [GraphNode], description: 'As the change finds them.' }),
    after: t.expose('after', { type: [GraphNode], description: 'As it leaves them.' }),
  }),
});

const GraphChange = builder.objectRef<GraphChangeView>('GraphChange').implement({
  description: 'One step of a repair. Once it is applied it is a GraphMutation.',
  fields: (t) => ({
    type: t.expose('type', { type: MutationType, description: 'The kind of change.' }),
    summary: t.exposeString('summary', { description: 'What it does, in a sentence.' }),
    diff: t.expose('diff', { type: GraphDiff, description: 'The nodes that it touches.' }),
  }),
});

export const Repair = builder.objectRef<RepairView>('Repair').implement({
  description: 'A proposal to get one node past one failure. Its changes are applied together or not at all.',
  fields: (t) => ({
    level: t.exposeInt('level', { description: 'Its level of the ladder, from 1 to 5.' }),
    strategy: t.exposeString('strategy', { description: 'The rule that proposes it, such as `SPLIT`.' }),
    summary: t.exposeString('summary', { description: 'What it does, in a sentence.' }),
    expectedCost: t.exposeFloat('expectedCost', { description: 'As a multiple of one run of the nodes it repairs.' }),
    patch: t.expose('patch', {
      type: 'JSON',
      nullable: true,
      description: 'The same repair as a patch for `resolveEscalation`, if it can be written as one.',
    }),
    diff: t.expose('diff', { type: GraphDiff, description: 'All its changes as one.' }),
    changes: t.expose('changes', { type: [GraphChange], description: 'Its changes, in order.' }),
  }),
});
