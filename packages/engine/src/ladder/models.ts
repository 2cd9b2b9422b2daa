import { modelsOf } from '../graph/action.ts';
import type { ModelFacts, Policy } from '../graph/workflow.ts';
import { lastAction } from '../run/attempts.ts';
import type { NodeState, RunState } from '../run/state.ts';

function factsOf(policy: Policy, id: string): ModelFacts {
  return policy.models.find((model) => model.id === id) ?? { id, family: id, tier: 0 };
}

/** The model behind the node's latest answer. */
export function authorOf({ workflow }: RunState, node: NodeState): ModelFacts | undefined {
  const id = lastAction(node)?.model ?? modelsOf(node.spec.method.action)[0];
  return id === undefined ? undefined : factsOf(workflow.policy, id);
}

/** One reviewer of each family but the author's own, which would share its blind spots. */
export function reviewersOf(state: RunState, node: NodeState): string[] {
  const { policy } = state.workflow;
  const families = new Set([authorOf(state, node)?.family]);
  return policy.reviewers.filter((id) => {
    const { family } = factsOf(policy, id);
    return !families.has(family) && families.add(family);
  });
}

/** The models that could take the author's place: the node's own chain first, then the fallback, then any that is named. */
export function standInsFor(state: RunState, node: NodeState): ModelFacts[] {
  const { policy } = state.workflow;
  const ids = new Set([...modelsOf(node.spec.method.action), ...policy.fallback, ...policy.models.map(({ id }) => id)]);
  const author = authorOf(state, node)?.id;
  return [...ids]
    .filter((id) => id !== author && !node.climb?.skipModels.includes(id))
    .map((id) => factsOf(policy, id));
}
