import { isRepeatable } from '../graph/method.ts';
import { inOrder } from '../graph/traverse.ts';
import type { NodeSpec, Workflow } from '../graph/workflow.ts';
import { standing } from '../saga/effect.ts';
import type { Reused } from './events.ts';
import type { RunState } from './state.ts';

/**
 * The finished results that a replay under this definition may keep. `readsInput` is given if the input was edited.
 *
 * An edit invalidates all that lies downstream of it. Work that was only undone is done again on the same inputs, so
 * what follows it is recomputed where that is harmless, and kept where it would repeat a side effect.
 */
export function reusable(state: RunState, workflow: Workflow, readsInput?: (node: NodeSpec) => boolean): Reused[] {
  const edited = new Set<string>();
  const reused = new Map<string, Reused>();
  for (const spec of inOrder(workflow.nodes)) {
    const { id: nodeId, needs } = spec;
    const node = state.nodes.get(nodeId);
    const isChanged = JSON.stringify(spec) !== JSON.stringify(state.index.authored.get(nodeId));
    if (isChanged || readsInput?.(spec) || needs.some((need) => edited.has(need))) edited.add(nodeId);
    if (edited.has(nodeId) || node?.status !== 'COMPLETED' || node.output === undefined) continue;
    const partUndone = hasUndonePart(state, node.spec);
    const wouldRepeat =
      standing(node).some(({ method }) => !isRepeatable(method)) || (node.reused && !isRepeatable(spec.method));
    if (!partUndone && (wouldRepeat || needs.every((need) => reused.has(need)))) {
      reused.set(nodeId, { nodeId, output: node.output, scores: node.scores });
    }
  }
  return [...reused.values()];
}

function hasUndonePart(state: RunState, { parts = [] }: NodeSpec): boolean {
  return parts
    .flatMap((id) => state.nodes.get(id) ?? [])
    .some(({ status, spec }) => status === 'COMPENSATED' || hasUndonePart(state, spec));
}
