import type { Json } from '@reweave/engine';
import { type AttemptView, graphNodeView } from '@reweave/runtime';
import type { Context } from '../context.ts';
import type { NodeRecord } from '../records.ts';
import { builder } from './builder.ts';
import { AttemptPurpose, NodeStatus } from './enums.ts';
import { Diagnosis, Failure } from './failure.ts';
import { GraphNode } from './graph.ts';
import { RunNode } from './refs.ts';

const Attempt = builder.objectRef<AttemptView>('Attempt').implement({
  description: 'One run of an action, or one call of a model.',
  fields: (t) => ({
    number: t.exposeInt('number', { description: 'Counts from 1 within its node.' }),
    purpose: t.expose('purpose', { type: AttemptPurpose, description: 'What it was made for.' }),
    model: t.exposeString('model', { nullable: true, description: 'As `provider/model`.' }),
    skill: t.exposeString('skill', { nullable: true, description: 'The skill that its action came from.' }),
    prompt: t.exposeString('prompt', { nullable: true, description: 'As it was sent, with secrets redacted.' }),
    startedAt: t.expose('startedAt', { type: 'DateTime', description: 'When it started.' }),
    finishedAt: t.expose('finishedAt', { type: 'DateTime', nullable: true, description: 'Null while in flight.' }),
    inputTokens: t.exposeInt('inputTokens', { nullable: true, description: 'The tokens that the model read.' }),
    outputTokens: t.exposeInt('outputTokens', { nullable: true, description: 'The tokens that it wrote.' }),
    costUsd: t.exposeFloat('costUsd', { description: 'What those tokens cost.' }),
    costKnown: t.exposeBoolean('costKnown', { description: 'False if the model has no price: `costUsd` is then 0.' }),
    estimated: t.exposeBoolean('estimated', { description: 'The provider reported no usage, so this is an estimate.' }),
    abandoned: t.exposeBoolean('abandoned', { description: 'It lost a hedge, or its result was no longer wanted.' }),
    failure: t.expose('failure', { type: Failure, nullable: true, description: 'What went wrong.' }),
    diagnosis: t.expose('diagnosis', { type: Diagnosis, nullable: true, description: 'Why it went wrong.' }),
  }),
});

async function inputOf({ runId, spec }: NodeRecord, { loaders, allowance }: Context): Promise<Json> {
  allowance.spendNodes(spec.needs.length);
  const needed = await Promise.all(spec.needs.map((id) => loaders.node.load({ runId, id })));
  const needs = needed.flatMap((node) => (node ? [[node.spec.standsFor ?? node.id, node.output]] : []));
  return { needs: Object.fromEntries(needs), with: spec.with ?? {} };
}

RunNode.implement({
  description: 'One step of a run.',
  fields: (t) => ({
    id: t.exposeString('id', { description: 'Unique in its run only. One that a repair added has a `:` in it.' }),
    needs: t.exposeStringList('needs', { description: 'The nodes that it waits for.' }),
    status: t.expose('status', { type: NodeStatus, description: 'Where it stands.' }),
    definition: t.field({
      type: GraphNode,
      description: 'What it does now.',
      resolve: ({ spec }) => graphNodeView(spec),
    }),
    description: t.string({
      nullable: true,
      description: 'What its author says of it.',
      resolve: ({ spec }) => spec.description,
    }),
    wave: t.exposeInt('wave', { description: 'Its depth in the graph, from 0.' }),
    input: t.field({
      type: 'JSON',
      nullable: true,
      description: '`needs`, the outputs of the nodes that it needs as they are now, and `with`, as written.',
      resolve: (node, _, context) => inputOf(node, context),
    }),
    output: t.expose('output', { type: 'JSON', nullable: true, description: 'Once it has passed the gate.' }),
    rejectedOutput: t.expose('rejectedOutput', {
      type: 'JSON',
      nullable: true,
      description: 'The latest output that did not pass the gate.',
    }),
    schema: t.field({
      type: 'JSON',
      nullable: true,
      description: 'The JSON Schema that its output must fit.',
      resolve: ({ spec }) => spec.schema,
    }),
    scores: t.expose('scores', { type: 'JSON', nullable: true, description: 'Its quality vector, by name.' }),
    optional: t.boolean({ description: 'Whether it may be skipped.', resolve: ({ spec }) => spec.optional ?? false }),
    reused: t.exposeBoolean('reused', { description: 'Its output comes from the run that this one replays.' }),
    removed: t.exposeBoolean('removed', { description: 'A repair added it and was undone. Its trace is kept.' }),
    retryAt: t.expose('retryAt', { type: 'DateTime', nullable: true, description: 'When its back-off ends.' }),
    knockOnOf: t.exposeString('knockOnOf', {
      nullable: true,
      description: 'The node whose wrong output made this one fail. Null for a root cause.',
    }),
    escalationId: t.exposeID('escalationId', { nullable: true, description: 'Its open escalation.' }),
    costUsd: t.exposeFloat('costUsd', { description: 'What all its attempts cost.' }),
    costKnown: t.exposeBoolean('costKnown', { description: 'Whether that is whole: false if a model has no price.' }),
    model: t.exposeString('model', {
      nullable: true,
      description: 'The model that its action called last. After a failover it is not the first of its chain.',
    }),
    tokens: t.exposeFloat('tokens', { description: 'The tokens of all its attempts.' }),
    startedAt: t.expose('startedAt', {
      type: 'DateTime',
      nullable: true,
      description: 'When its first attempt began.',
    }),
    finishedAt: t.expose('finishedAt', { type: 'DateTime', nullable: true, description: 'When its latest ended.' }),
    attempts: t.expose('attempts', {
      type: [Attempt],
      description: 'Oldest first. Each model tried in a fallback chain is an attempt.',
    }),
  }),
});
