import { stringifyJson } from '../model/json.ts';
import type { RunEvents } from './events.ts';
import { definitionOf, findDefinition, specAsWritten } from './graph.ts';
import type { Instance } from './instance.ts';
import { changeNode } from './run-index.ts';
import type { RunState } from './state.ts';

/** Any other instance whose definition has changed keeps the spec that it has, and is marked as outdated. */
export function redefine(state: RunState, { workflow, nodeIds }: RunEvents['RunRedefined']): void {
  const { index } = state;
  const renewed = new Set(nodeIds);
  const own = ({ spec }: Instance): string =>
    stringifyJson({ ...definitionOf(state, spec.id).written, inner: undefined });
  state.workflow = workflow;
  index.authored = new Map(workflow.nodes.map((node) => [node.id, node]));
  // Parents come before their children.
  for (const [id, node] of state.nodes) {
    if (node.origin === 'repair') continue;
    const before = own(node);
    index.definitions.set(id, findDefinition(state, node));
    if (renewed.has(id)) {
      const spec = specAsWritten(state, node);
      changeNode(state, id, () => Object.assign(node, { spec, outdated: undefined }));
    } else if (own(node) !== before) {
      changeNode(state, id, () => Object.assign(node, { outdated: true }));
    }
  }
}
