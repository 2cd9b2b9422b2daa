import { type Decision, previewPatch, restore } from '@reweave/engine';
import { type EscalationView, parseBudget, repairView, schemaProblems } from '@reweave/runtime';
import type { ApiContext } from '../context.ts';
import { decideEscalation, decideIncident } from '../decisions/resolve.ts';
import { found } from '../found.ts';
import { SCOPED } from '../guards/scoping.ts';
import { withoutNulls } from '../lists/filters.ts';
import { deciderOf } from './approvers.ts';
import { builder } from './builder.ts';
import { BulkResult } from './bulk.ts';
import { ResolutionAction } from './enums.ts';
import { Repair } from './graph.ts';
import { Escalation } from './refs.ts';

const ResolveEscalationInput = builder.inputType('ResolveEscalationInput', {
  description: 'A decision: a recommendation, or an action with what that action needs.',
  fields: (t) => ({
    id: t.id({ required: true, description: "The escalation's id, or for `resolveIncident` the incident's." }),
    action: t.field({ type: ResolutionAction, description: "One of the escalation's `actions`." }),
    recommendationId: t.id({ description: 'One of its `recommendations`.' }),
    output: t.field({ type: 'JSON', description: "With `PROVIDE_OUTPUT`. It must pass the node's gate." }),
    with: t.field({ type: 'JSON', description: 'With `APPROVE`: new values for keys that are `editable`.' }),
    patch: t.field({ type: 'JSON', description: 'With `APPLY_PATCH`: a list of mutations.' }),
    budget: t.field({ type: 'JSON', description: 'With `RAISE_BUDGET`: new limits, written as in a workflow.' }),
    remember: t.boolean({ description: 'Apply it to later failures with the same fingerprint.' }),
    note: t.string({ description: 'Why, for the record.' }),
  }),
});

type Input = typeof ResolveEscalationInput.$inferInput;

async function decisionOf({ id: _, output, ...input }: Input, context: ApiContext): Promise<Decision> {
  const decider = await deciderOf(context);
  const { budget, ...rest } = withoutNulls(input);
  // An output of null is an output.
  return { ...rest, ...decider, output, budget: budget === undefined ? undefined : parseBudget(budget) };
}

const input = builder.args((t) => ({
  input: t.field({ type: ResolveEscalationInput, required: true, description: 'The decision.' }),
}));
const escalationId = builder.args((t) => ({
  escalationId: t.id({ required: true, description: "The escalation's id." }),
}));

builder.mutationFields((t) => ({
  resolveEscalation: t.field({
    extensions: SCOPED,
    type: Escalation,
    description: 'Decides an escalation. The first decision wins, and a second gets a `CONFLICT` that names it.',
    args: input,
    resolve: async (_, { input }, context) => {
      const load = async (): Promise<EscalationView> =>
        found(await context.loaders.escalation.load(input.id), 'escalation', input.id);
      await decideEscalation(context, 'resolveEscalation', await load(), await decisionOf(input, context));
      return load();
    },
  }),
  resolveIncident: t.field({
    extensions: SCOPED,
    type: BulkResult,
    description:
      'Decides several escalations of an incident alike. An approval covers only the very same action or repair.',
    args: {
      ...input,
      escalationIds: t.arg.idList({
        description:
          'Those that were shown, with the one that was read first. No other is decided. Without it all that are open are, but not by an abort, a supplied output, or a retry that may repeat a side effect.',
      }),
    },
    resolve: async (_, { input, escalationIds }, context) =>
      decideIncident(context, input.id, escalationIds ?? undefined, await decisionOf(input, context)),
  }),
}));

builder.queryFields((t) => ({
  patchPreview: t.field({
    extensions: SCOPED,
    type: Repair,
    description: 'What a patch would do. If a guard would refuse it, `BAD_USER_INPUT` says which.',
    args: { ...escalationId, patch: t.arg({ type: 'JSON', required: true, description: 'A list of mutations.' }) },
    resolve: async (_, { escalationId, patch }, { loaders, runtime, allowance }) => {
      const { runId, nodeId } = found(await loaders.escalation.load(escalationId), 'escalation', escalationId);
      const records = found(await runtime.store.ledger.read(runId), 'run', runId);
      allowance.spendNodes(records.nodes.length);
      return repairView(previewPatch(restore(records), nodeId, patch));
    },
  }),
  outputProblems: t.stringList({
    extensions: SCOPED,
    description: "What the node's schema has against an output. Empty if it fits. The node's check is not run.",
    args: { ...escalationId, output: t.arg({ type: 'JSON', description: 'The output.' }) },
    resolve: async (_, { escalationId, output = null }, { loaders }) => {
      const { runId, nodeId } = found(await loaders.escalation.load(escalationId), 'escalation', escalationId);
      const { schema } = found(await loaders.node.load({ runId, id: nodeId }), 'node', nodeId).spec;
      return schema === undefined ? [] : schemaProblems(schema, output, 'output');
    },
  }),
}));
