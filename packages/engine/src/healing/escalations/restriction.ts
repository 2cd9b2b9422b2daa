import { definitionOf, fileOf } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import type { RunState } from '../../core/state.ts';
import { stringifyJson } from '../../model/json.ts';
import type { Restriction } from '../../model/records/approvers.ts';
import { allNodes, type NodeSpec } from '../../model/workflow.ts';

/** An output that is supplied for a loop stands in for those of its body. */
function withBody(spec: NodeSpec): NodeSpec[] {
  const { type } = spec.method.action;
  return type === 'each' || type === 'repeat' ? [spec, ...(spec.inner ?? []).flatMap(withBody)] : [spec];
}

const uses = ({ method, alternatives = [] }: NodeSpec, skill: string): boolean =>
  method.skill === skill || alternatives.includes(skill);

/**
 * It covers the node's failures as well as its approvals, since a retry repeats the action and a supplied output passes
 * over it. No repair sheds it, and a skill that a repair brings in keeps the approvers that it has elsewhere.
 */
export function restrictionOf(state: RunState, { spec }: Instance): Restriction | undefined {
  const { written } = definitionOf(state, spec.id);
  const { skill } = spec.method;
  const lenders =
    skill && !uses(written, skill)
      ? [...allNodes(fileOf(state, spec.id).nodes)].filter((other) => uses(other, skill))
      : [];
  const all = [spec, ...withBody(written), ...lenders].flatMap(({ approve }) => approve?.by ?? []);
  if (all.length === 0) return undefined;
  const { startedBy, formerStarters = [] } = state.head;
  return {
    rules: [...new Map(all.map((rule) => [stringifyJson(rule), rule])).values()],
    starters: [...new Set([startedBy ?? [], formerStarters].flat())],
  };
}
