import { nodeOf, waveOf } from '../../core/graph.ts';
import { newInstance } from '../../core/instance.ts';
import { moveTo, resumeOf } from '../../core/phase.ts';
import { addInstances, changeNode } from '../../core/run-index.ts';
import type { RunState } from '../../core/state.ts';
import { ownerIdOf } from '../../model/ids.ts';
import type { GraphChange } from '../../model/records/mutation.ts';

/** Makes the graph what the change says. An instance that goes stays in the state as a trace. */
export function applyChange(state: RunState, { before, after }: GraphChange): void {
  for (const spec of after) {
    if (!state.nodes.has(spec.id)) {
      const { parent } = nodeOf(state, ownerIdOf(spec.id));
      addInstances(state, [newInstance(spec, 'repair', state.nodes.size, parent)]);
    } else {
      changeNode(state, spec.id, (node) => {
        node.spec = spec;
        node.generation += 1;
        if (node.hasNewItem) node.hasNewItem = undefined;
        // It is other work now, so it starts from its action.
        if (resumeOf(node) !== 'action') moveTo(node, { type: 'Blocked', resume: 'action' });
        if (node.climb) node.climb.skipModels = [];
      });
    }
    changeNode(state, spec.id, (node) => {
      node.wave = waveOf(state, node);
    });
  }
  const kept = new Set(after.map(({ id }) => id));
  for (const { id } of before.filter((spec) => !kept.has(spec.id))) {
    changeNode(state, id, (node) => {
      node.removed = true;
    });
  }
}
