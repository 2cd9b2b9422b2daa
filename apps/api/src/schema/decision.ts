import {
  type Decision,
  type Escalation as EscalationState,
  parseJson,
  previewPatch,
  type Recommendation,
  ReweaveError,
  restore,
} from '@reweave/engine';
import { parseBudget, repairView, schemaProblems } from '@reweave/runtime';
import type { Context } from '../context.ts';
import { builder, found } from './builder.ts';
import { BulkResult, inBulk, type Outcomes } from './bulk.ts';
import { ResolutionAction } from './enums.ts';
import { Repair } from './graph.ts';
import { given } from './listings.ts';
import { Escalation } from './refs.ts';

const ResolveEscalationInput = builder.inputType('ResolveEscalationInput', {
  description: 'A decision: a recommendation, or an action with what that action needs.',
  fields: (t) => ({
    id: t.id({ required: true, description: "The escalation's id, or for `resolveIncident` the incident's." }),
    action: t.field({ type: ResolutionAction, description: "One of the escalation's `actions`." }),
    recommendationId: t.id({ description: 'One of its `recommendations`.' }),
    output: t.field({ type: 'JSON', description: "With `PROVIDE_OUTPUT`. It must pass the node's gate." }),
    patch: t.field({ type: 'JSON', description: 'With `APPLY_PATCH`: a list of mutations.' }),
    budget: t.field({ type: 'JSON', description: 'With `RAISE_BUDGET`: new limits, written as in a workflow.' }),
    remember: t.boolean({ description: 'Apply it to later failures with the same fingerprint.' }),
    note: t.string({ description: 'Why, for the record.' }),
  }),
});

type Input = typeof ResolveEscalationInput.$inferInput;

function decisionOf({ id: _, output, ...input }: Input, { viewer }: Context): Decision {
  const { budget, ...rest } = given(input);
  // An output of null is an output.
  return { ...rest, by: viewer.name, output, budget: budget === undefined ? undefined : parseBudget(budget) };
}

async function resolve(
  context: Context,
  action: string,
  { id, runId }: { id: string; runId: string },
  decision: Decision,
): Promise<void> {
  await context.runtime.runs.request(runId, { type: 'resolve', escalationId: id, decision });
  const { recommendationId, remember } = decision;
  const details = { runId, action: decision.action, recommendationId, remember };
  await context.audit({ action, subject: id, reason: decision.note, details });
}

const sameAs =
  (a: Recommendation) =>
  (b: Recommendation): boolean =>
    a.action === b.action && a.repair?.strategy === b.repair?.strategy && a.repair?.key === b.repair?.key;

/** An exact action, or the repair that is suggested. */
function toApprove({ approval, recommendations }: EscalationState): string | undefined {
  return approval?.digest ?? recommendations[0]?.repair?.key;
}

/** The decision that a person took on the escalation they were shown, as it applies to another of its incident. */
function carryOver(decision: Decision, shown: EscalationState, other: EscalationState): Decision {
  if (other.id === shown.id) return decision;
  const chosen = shown.recommendations.find(({ id }) => id === decision.recommendationId);
  if ((chosen?.action ?? decision.action) === 'APPROVE' && toApprove(other) !== toApprove(shown)) {
    throw new ReweaveError('CONFLICT', 'It waits for something other than what was shown. Approve it by itself.');
  }
  const match = chosen && other.recommendations.find(sameAs(chosen));
  if (chosen && !match)
    throw new ReweaveError('BAD_USER_INPUT', `It does not have the recommendation "${chosen.title}".`);
  return { ...decision, recommendationId: match?.id, remember: false };
}

async function resolveIncident(input: Input, context: Context): Promise<Outcomes> {
  const decision = decisionOf(input, context);
  const { escalation, openCount } = found(await context.loaders.incident.load(input.id), 'incident', input.id);
  if (openCount === 0) {
    throw new ReweaveError('CONFLICT', `This incident is closed. The last decision was by ${escalation.resolvedBy}.`);
  }
  const rows = await context.db.escalation.findMany({ where: { incidentId: input.id, status: 'OPEN' } });
  const open = new Map(
    rows.map((row): [string, EscalationState & { runId: string }] => [
      row.id,
      { ...parseJson(row.record), runId: row.runId },
    ]),
  );
  const shown = found(open.get(escalation.id), 'open escalation', escalation.id);
  // If the decision itself is wrong, that is one error rather than a refusal for each.
  await resolve(context, 'resolveIncident', shown, decision);
  open.delete(shown.id);
  const { succeeded, refusals } = await inBulk([...open.keys()], async (id) => {
    const other = found(open.get(id), 'escalation', id);
    await resolve(context, 'resolveIncident', other, carryOver(decision, shown, other));
  });
  return { succeeded: succeeded + 1, refusals };
}

const input = builder.args((t) => ({
  input: t.field({ type: ResolveEscalationInput, required: true, description: 'The decision.' }),
}));
const escalationId = builder.args((t) => ({
  escalationId: t.id({ required: true, description: "The escalation's id." }),
}));

builder.mutationFields((t) => ({
  resolveEscalation: t.field({
    type: Escalation,
    description: 'Decides an escalation. The first decision wins, and a second gets a `CONFLICT` that names it.',
    args: input,
    resolve: async (_, { input }, context) => {
      const load = async () => found(await context.loaders.escalation.load(input.id), 'escalation', input.id);
      await resolve(context, 'resolveEscalation', await load(), decisionOf(input, context));
      return load();
    },
  }),
  resolveIncident: t.field({
    type: BulkResult,
    description:
      "Decides the incident's `escalation`, then its other open ones alike. An approval covers only the very same action or repair.",
    args: input,
    resolve: (_, { input }, context) => resolveIncident(input, context),
  }),
}));

builder.queryFields((t) => ({
  patchPreview: t.field({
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
    description: "What the node's schema has against an output. Empty if it fits. The node's check is not run.",
    args: { ...escalationId, output: t.arg({ type: 'JSON', description: 'The output.' }) },
    resolve: async (_, { escalationId, output = null }, { loaders }) => {
      const { runId, nodeId } = found(await loaders.escalation.load(escalationId), 'escalation', escalationId);
      const { schema } = found(await loaders.node.load({ runId, id: nodeId }), 'node', nodeId).spec;
      return schema === undefined ? [] : schemaProblems(schema, output, 'output');
    },
  }),
}));
