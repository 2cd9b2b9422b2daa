import { isRepeatable } from '../graph/method.ts';
import { inOrder } from '../graph/traverse.ts';
import type { NodeSpec, Workflow } from '../graph/workflow.ts';
import { type Json, stringifyJson } from '../json.ts';
import { withHelpers } from '../mutations/apply.ts';
import { standing } from '../saga/effect.ts';
import type { Reused } from './events.ts';
import type { NodeState, RunState } from './state.ts';

/**
 * The finished results that a replay under this definition may keep. `readsInput` is given if the input was edited.
 *
 * An edit invalidates all that lies downstream of it. Work that was only undone is done again on the same inputs, so
 * what follows it is recomputed where that is harmless, and kept where it would repeat a side effect.
 */
export function reusable(
  state: RunState,
  workflow: Workflow,
  readsInput?: (node: NodeSpec, functionRead: boolean) => boolean,
): Reused[] {
  const edited = new Set<string>();
  const reused = new Map<string, Reused>();
  for (const spec of inOrder(workflow.nodes)) {
    const { id: nodeId, needs } = spec;
    const node = state.nodes.get(nodeId);
    const isChanged = stringifyJson(spec) !== stringifyJson(state.index.authored.get(nodeId));
    // After a repair the result may be a helper's work, and what those read is not followed.
    const readInput = node?.readInput === true || node?.climb !== undefined;
    if (isChanged || readsInput?.(spec, readInput) || needs.some((need) => edited.has(need))) edited.add(nodeId);
    const output = node && resultOf(node);
    if (edited.has(nodeId) || !node || output === undefined || hasUndonePart(state, node.spec)) continue;
    if (hasActed(state, node) || needs.every((need) => reused.has(need))) {
      reused.set(nodeId, { nodeId, output, scores: node.scores, readInput });
    }
  }
  return [...reused.values()];
}

/** A replay that ended before it reached a result that it was to reuse still holds that result. */
function resultOf({ status, output, next, candidate }: NodeState): Json | undefined {
  if (next === 'reuse') return candidate;
  return status === 'COMPLETED' ? output : undefined;
}

/** Whether a side effect stands behind the node's result, in this run or in the one that it was taken from. */
function hasActed(state: RunState, node: NodeState): boolean {
  if (node.reused || node.next === 'reuse') return !isRepeatable(node.spec.method);
  return withHelpers(state, [node.spec.id])
    .flatMap(standing)
    .some(({ method }) => !isRepeatable(method));
}

function hasUndonePart(state: RunState, { parts = [] }: NodeSpec): boolean {
  return parts
    .flatMap((id) => state.nodes.get(id) ?? [])
    .some(({ status, spec }) => status === 'COMPENSATED' || hasUndonePart(state, spec));
}
