import { definitionOf, fileOf, nodeOf } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import type { RunState } from '../../core/state.ts';
import { stringifyJson } from '../../model/json.ts';
import type { Approvers, Restriction } from '../../model/records/approvers.ts';
import { allNodes, innerNodesOf, type NodeSpec, type Workflow } from '../../model/workflow.ts';

/** An output that is supplied for a loop stands in for those of its body. */
function withBody(spec: NodeSpec): NodeSpec[] {
  const { type } = spec.method.action;
  return type === 'each' || type === 'repeat' ? [spec, ...(spec.inner ?? []).flatMap(withBody)] : [spec];
}

/** Every node that is written inside it, in its own file or in another. */
function nodesIn(workflow: Workflow, spec: NodeSpec): NodeSpec[] {
  return innerNodesOf(workflow, spec).flatMap((node) => [node, ...nodesIn(workflow, node)]);
}

const rulesOf = (specs: NodeSpec[]): Approvers[] => specs.flatMap(({ approve }) => approve?.by ?? []);

const uses = ({ method, alternatives = [] }: NodeSpec, skill: string): boolean =>
  method.skill === skill || alternatives.includes(skill);

/**
 * The node's `approve.by` rules. They cover its failures as well as its approvals, since a retry repeats the action and a
 * supplied output bypasses it. No repair removes them, and a skill that a repair brings in keeps the approvers that it has elsewhere.
 */
function ownRulesOf(state: RunState, { spec, origin, parent }: Instance): Approvers[] {
  // A turn is its agent's own action, and an output that is supplied for it is the agent's answer.
  if (origin === 'turn' && parent !== undefined) return ownRulesOf(state, nodeOf(state, parent));
  const { written } = definitionOf(state, spec.id);
  const { skill } = spec.method;
  const lenders =
    skill && !uses(written, skill)
      ? [...allNodes(fileOf(state, spec.id).nodes)].filter((other) => uses(other, skill))
      : [];
  return rulesOf([spec, ...withBody(written), ...lenders]);
}

function restrictionBy(state: RunState, all: Approvers[]): Restriction | undefined {
  if (all.length === 0) return undefined;
  const { startedBy, formerStarters = [] } = state.head;
  return {
    rules: [...new Map(all.map((rule) => [stringifyJson(rule), rule])).values()],
    starters: [...new Set([startedBy ?? [], formerStarters].flat())],
  };
}

/** Who may take any decision on the node. */
export function ownRestrictionOf(state: RunState, node: Instance): Restriction | undefined {
  return restrictionBy(state, ownRulesOf(state, node));
}

/** Who may pass over the node, and so over all that is written inside it. */
export function restrictionOf(state: RunState, node: Instance): Restriction | undefined {
  const inside = nodesIn(state.workflow, definitionOf(state, node.spec.id).written);
  return restrictionBy(state, [...ownRulesOf(state, node), ...rulesOf(inside)]);
}
