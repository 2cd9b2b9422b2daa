import { modelsOf } from '../graph/action.ts';
import { authoredIdOf, type ModelFacts, type NodeSpec, type Policy } from '../graph/workflow.ts';
import { lastAction } from '../run/attempts.ts';
import type { NodeState, RunState } from '../run/state.ts';

export function factsOf(policy: Policy, id: string): ModelFacts {
  return policy.models.find((model) => model.id === id) ?? { id, family: id, tier: 0 };
}

/** The model behind the node's latest answer. */
export function authorOf({ workflow }: RunState, node: NodeState): ModelFacts | undefined {
  const id = lastAction(node)?.model ?? modelsOf(node.spec.method.action)[0];
  return id === undefined ? undefined : factsOf(workflow.policy, id);
}

/** The node as written whose data this one works on. A draft works on that of the node that it stands for. */
function sourceOf(state: RunState, spec: NodeSpec): NodeSpec | undefined {
  const { role, standsFor = spec.id } = spec;
  if (role?.type === 'draft') return state.index.authored.get(standsFor);
  const owner = role && state.nodes.get(role.of);
  return owner ? sourceOf(state, owner.spec) : state.index.authored.get(authoredIdOf(spec.id));
}

/** The models that the author chose for the node: those of its action and of its `alternatives`. */
function ownModelsOf(state: RunState, spec: NodeSpec): string[] {
  const source = sourceOf(state, spec);
  const alternatives = state.workflow.skills.filter(({ name }) => source?.alternatives?.includes(name));
  return [...(source ? [source] : []), ...alternatives].flatMap(({ method }) => modelsOf(method.action));
}

/**
 * Where a repair may send the node's data: to its own models, and to the reviewers and planner that the settings name.
 * A node with no models of its own may use those of the workflow's skills, and the default chain.
 */
export function allowedModelsOf(state: RunState, spec: NodeSpec): string[] {
  const { policy, skills } = state.workflow;
  const own = ownModelsOf(state, spec);
  const base = own.length > 0 ? own : [...policy.fallback, ...skills.flatMap(({ method }) => modelsOf(method.action))];
  return [...new Set([...base, ...policy.reviewers, ...policy.planner])];
}

/** One reviewer of each family but the author's own, which would share its blind spots. */
export function reviewersOf(state: RunState, node: NodeState): string[] {
  const { policy } = state.workflow;
  const families = new Set([authorOf(state, node)?.family]);
  return (policy.reviewers.length > 0 ? policy.reviewers : ownModelsOf(state, node.spec)).filter((id) => {
    const { family } = factsOf(policy, id);
    return !families.has(family) && families.add(family);
  });
}

/** The models that could take the author's place, those of its present chain first. */
export function standInsFor(state: RunState, node: NodeState): ModelFacts[] {
  const ids = new Set([...modelsOf(node.spec.method.action), ...allowedModelsOf(state, node.spec)]);
  const author = authorOf(state, node)?.id;
  return [...ids]
    .filter((id) => id !== author && !node.climb?.skipModels.includes(id))
    .map((id) => factsOf(state.workflow.policy, id));
}
