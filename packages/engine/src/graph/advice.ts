import { named } from '../words.ts';
import { isRepeatable, isUndoable } from './method.ts';
import type { NodeSpec, Workflow } from './workflow.ts';

export interface HealingAdvice {
  nodeId: string;
  message: string;
}

function adviceFor({ id, method, optional }: NodeSpec): string | undefined {
  if (isRepeatable(method) || isUndoable(method) || method.pivot || optional) return undefined;
  return `${named(id)} cannot heal: once it has started, any failure or crash goes to a person. Declare \`idempotent: true\` if it is safe to run twice, or give it an \`undo\`. If it is neither, say so with \`pivot: true\`.`;
}

/** The nodes that no repair may run again, and what to declare about each. */
export function healingAdvice(workflow: Workflow): HealingAdvice[] {
  if (workflow.repair === 'off') return [];
  return workflow.nodes.flatMap((spec) => {
    const message = adviceFor(spec);
    return message ? [{ nodeId: spec.id, message }] : [];
  });
}
