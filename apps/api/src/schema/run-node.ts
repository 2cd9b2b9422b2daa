import { type Json, localNameOf } from '@reweave/engine';
import { graphNodeView } from '@reweave/runtime';
import type { ApiContext } from '../context.ts';
import { loadNodes } from '../loaders/nodes.ts';
import type { NodeRecord } from '../records.ts';
import { Attempt } from './attempt.ts';
import { NodeOrigin, NodeStatus, SkipReason } from './enums.ts';
import { GraphNode } from './graph.ts';
import { RunNode } from './refs.ts';
import { Wait } from './wait.ts';

async function inputOf({ runId, spec }: NodeRecord, context: ApiContext): Promise<Json> {
  const needed = await loadNodes(runId, spec.needs, context);
  const needs = needed.map((node) => [localNameOf(node.spec.standsFor ?? node.id), node.output]);
  return { needs: Object.fromEntries(needs), with: spec.with ?? {} };
}

RunNode.implement({
  description: 'One step of a run.',
  fields: (t) => ({
    id: t.exposeString('id', {
      description:
        'Its path, unique in its run only: `send[3]` for an item or a round, `review/draft` for an inner node, `send:2` for a helper.',
    }),
    needs: t.exposeStringList('needs', { description: 'The nodes that it waits for.' }),
    status: t.expose('status', { type: NodeStatus, description: 'Where it stands.' }),
    parent: t.exposeString('parent', { nullable: true, description: 'The node that it runs in.' }),
    origin: t.expose('origin', { type: NodeOrigin, description: 'How it came into the run.' }),
    definitionId: t.exposeString('definitionId', {
      description: 'The node as written, which its items, rounds and helpers share.',
    }),
    kind: t.exposeString('kind', {
      description:
        'Its action; `each` or `repeat` for the node that holds the items or rounds; `agent` for an `llm` with tools, and `turn` for one call of its model.',
    }),
    index: t.exposeInt('index', { nullable: true, description: "An item's place in its list, from 0." }),
    item: t.expose('item', { type: 'JSON', nullable: true, description: "An item's element of that list." }),
    round: t.exposeInt('round', { nullable: true, description: "A round's number, from 1." }),
    turn: t.exposeInt('turn', { nullable: true, description: 'The turn that it is, or that asked for it, from 1.' }),
    remark: t.exposeString('remark', {
      nullable: true,
      description: "What a turn's model was told before it replied.",
    }),
    toolError: t.exposeString('toolError', {
      nullable: true,
      description: 'What a tool call gave its model in place of a result.',
    }),
    edits: t.expose('edits', { type: 'JSON', nullable: true, description: 'What an approver changed in its `with`.' }),
    skipReason: t.expose('skipReason', { type: SkipReason, nullable: true, description: 'Why it was skipped.' }),
    waitsFor: t.expose('waitsFor', {
      type: Wait,
      nullable: true,
      description: 'What it waits for, other than its needs or the nodes inside it.',
    }),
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
      description:
        '`needs`, the outputs of the nodes that it needs as they are now, and `with`, as written. See `Attempt.sent` for what was sent.',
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
    interrupted: t.exposeBoolean('interrupted', {
      description: 'The end of its run cut it off. It did not fail, even if its status is `FAILED`.',
    }),
    removed: t.exposeBoolean('removed', {
      description: 'The repair that added it was undone, or a correction left it out. Its trace is kept.',
    }),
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
      description: 'The model that answered its action, or else the one called last.',
    }),
    tokens: t.exposeFloat('tokens', { description: 'The tokens of all its attempts.' }),
    startedAt: t.expose('startedAt', {
      type: 'DateTime',
      nullable: true,
      description: 'When its first attempt began.',
    }),
    finishedAt: t.expose('finishedAt', { type: 'DateTime', nullable: true, description: 'When its latest ended.' }),
    attempts: t.field({
      type: [Attempt],
      description: 'Oldest first. Each model tried in a fallback chain is an attempt.',
      resolve: ({ runId, id, attempts }) => attempts.map((attempt) => ({ ...attempt, runId, nodeId: id })),
    }),
    attempt: t.field({
      type: Attempt,
      nullable: true,
      description: 'One of its attempts, for reading large requests and replies one at a time.',
      args: { number: t.arg.int({ required: true, description: "The attempt's number." }) },
      resolve: ({ runId, id, attempts }, { number }) => {
        const attempt = attempts.find((each) => each.number === number);
        return attempt && { ...attempt, runId, nodeId: id };
      },
    }),
  }),
});
