import { isRepeatable, isUndoable } from './method.ts';
import { named } from './words.ts';
import type { NodeSpec, Workflow } from './workflow.ts';

export interface HealingAdvice {
  nodeId: string;
  message: string;
}

function adviceFor(id: string, { method, optional }: NodeSpec): string | undefined {
  if (isRepeatable(method) || isUndoable(method) || method.pivot || optional) return undefined;
  return `${named(id)} cannot heal: once it has started, any failure or crash goes to a person. Declare \`idempotent: true\` if it is safe to run twice, or give it an \`undo\`. If it is neither, say so with \`pivot: true\`.`;
}

/** The nodes that no repair may run again, and what to declare about each. */
export function healingAdvice(workflow: Workflow): HealingAdvice[] {
  const within = (nodes: NodeSpec[], prefix: string): HealingAdvice[] =>
    nodes.flatMap((spec) => {
      const nodeId = prefix + spec.id;
      const message = adviceFor(nodeId, spec);
      const inner = within(spec.inner ?? [], spec.method.action.type === 'group' ? `${nodeId}/` : prefix);
      return message ? [{ nodeId, message }] : inner;
    });
  return workflow.repair === 'off' ? [] : within(workflow.nodes, '');
}
