import type { Json } from '../json.ts';
import type { Job } from './commands.ts';
import { nodeOf } from './run-index.ts';
import type { NodeState, RunState } from './state.ts';

export function keyOf({ spec, generation }: NodeState): string {
  return `${spec.id}#${generation}`;
}

/** The node's present work, on the outputs that its needs have now. */
export function jobOf(state: RunState, node: NodeState): Job {
  const { spec } = node;
  const nameOf = (id: string): string => nodeOf(state, id).spec.standsFor ?? id;
  const outputOf = (id: string): Json => nodeOf(state, id).output ?? null;
  // A part that was split again gathers its own parts, so that the first node joins all the leaves at once.
  const leavesOf = (id: string): Json[] => (nodeOf(state, id).spec.parts ? (outputOf(id) as Json[]) : [outputOf(id)]);
  const needs = spec.parts ? spec.needs.filter((id) => !spec.parts?.includes(id)) : spec.needs;
  return {
    node: spec,
    needs: Object.fromEntries(needs.map((id) => [nameOf(id), outputOf(id)])),
    addedNeeds: spec.addedNeeds?.map(nameOf) ?? [],
    attempt: Math.max(node.tries, 1),
    key: keyOf(node),
    keyRunId: node.keyRunId,
    draft: isDraft(state, node),
    feedback: node.feedback,
    rejected: node.rejected,
    parts: spec.parts?.flatMap(leavesOf),
  };
}

function isDraft(state: RunState, { spec: { role } }: NodeState): boolean {
  return role?.type === 'draft' || (role?.type === 'part' && isDraft(state, nodeOf(state, role.of)));
}
