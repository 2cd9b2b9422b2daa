import { newNode, waveOf } from '../run/records.ts';
import { changeNode, indexNode } from '../run/run-index.ts';
import type { RunState } from '../run/state.ts';
import type { GraphChange } from './mutation.ts';

/** Makes the graph what the change says. A node that goes stays in the state as a trace. */
export function applyChange(state: RunState, { before, after }: GraphChange): void {
  for (const spec of after) {
    const wave = waveOf(state, spec);
    if (state.nodes.has(spec.id)) {
      changeNode(state, spec.id, (node) => {
        Object.assign(node, { spec, wave, generation: node.generation + 1, next: undefined });
        if (node.climb) node.climb.skipModels = [];
      });
    } else {
      const node = { ...newNode(spec, state.nodes.size), wave };
      state.nodes.set(spec.id, node);
      state.index.touched.nodes.add(spec.id);
      indexNode(state, node);
    }
  }
  const kept = new Set(after.map(({ id }) => id));
  for (const { id } of before) {
    if (!kept.has(id)) changeNode(state, id, (node) => Object.assign(node, { removed: true, retryAt: undefined }));
  }
}
