import { lastAction } from '../../core/attempts.ts';
import { isAgent, replyOf, turnsOf } from '../../core/conversation.ts';
import { definitionOf, fileOf, nodeOf } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import type { RunState } from '../../core/state.ts';
import { modelsOf } from '../../model/action.ts';
import type { ModelFacts, NodeSpec, Policy } from '../../model/workflow.ts';
import { answeringParts } from '../mutations/apply.ts';

function factsOf(policy: Policy, id: string): ModelFacts {
  return policy.models.find((model) => model.id === id) ?? { id, family: id, tier: 0 };
}

/** The model behind the node's latest answer. */
export function authorOf(state: RunState, node: Instance): ModelFacts | undefined {
  const { workflow } = state;
  const replied = isAgent(node) ? replyOf(turnsOf(state, node.spec.id).at(-1))?.model : undefined;
  const [writer = node] = answeringParts(state, node);
  const id = (replied || lastAction(writer)?.model) ?? modelsOf(writer.spec.method.action)[0];
  return id === undefined ? undefined : factsOf(workflow.policy, id);
}

/** The models that the author chose for the node: those of its action and of its `alternatives`. Helpers have their owner's. */
function ownModelsOf(state: RunState, { id }: NodeSpec): string[] {
  const { origin, parent = '' } = state.nodes.get(id) ?? {};
  if (origin === 'turn') return ownModelsOf(state, nodeOf(state, parent).spec);
  const { written } = definitionOf(state, id);
  const alternatives = fileOf(state, id).skills.filter(({ name }) => written.alternatives?.includes(name));
  return [written, ...alternatives].flatMap(({ method }) => modelsOf(method.action));
}

/**
 * Where a repair may send the node's data: to its own models, and to the reviewers and planner that the settings name.
 * A node with no models of its own may use those of the workflow's skills, and the default chain.
 */
export function allowedModelsOf(state: RunState, spec: NodeSpec): string[] {
  const { policy } = state.workflow;
  const { skills } = fileOf(state, spec.id);
  const own = ownModelsOf(state, spec);
  const base = own.length > 0 ? own : [...policy.fallback, ...skills.flatMap(({ method }) => modelsOf(method.action))];
  return [...new Set([...base, ...policy.reviewers, ...policy.planner])];
}

/** One reviewer of each family but the author's own, which would share its blind spots. Nor is it one that has got this wrong. */
export function reviewersOf(state: RunState, node: Instance): string[] {
  const { policy } = state.workflow;
  const erred = node.attempts.flatMap(({ purpose, model, failure }) =>
    purpose === 'ACTION' && model && failure?.kind === 'CHECK_FAILED' ? model : [],
  );
  const families = new Set([authorOf(state, node)?.family, ...erred.map((id) => factsOf(policy, id).family)]);
  return (policy.reviewers.length > 0 ? policy.reviewers : ownModelsOf(state, node.spec)).filter((id) => {
    const { family } = factsOf(policy, id);
    return !families.has(family) && families.add(family);
  });
}

/** The models that could take the author's place, those of its present chain first. */
export function substituteModelsFor(state: RunState, node: Instance): ModelFacts[] {
  const ids = new Set([...modelsOf(node.spec.method.action), ...allowedModelsOf(state, node.spec)]);
  const author = authorOf(state, node)?.id;
  return [...ids]
    .filter((id) => id !== author && !node.climb?.skipModels.includes(id))
    .map((id) => factsOf(state.workflow.policy, id));
}
