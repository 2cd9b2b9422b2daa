import { toolSpecOf } from './agent.ts';
import { isRepeatable, isUndoable } from './method.ts';
import { named } from './words.ts';
import type { NodeSpec, Skill, Workflow } from './workflow.ts';

export interface HealingAdvice {
  nodeId: string;
  message: string;
}

function adviceFor(id: string, { method, optional }: NodeSpec, isTool: boolean): string | undefined {
  // Only its server knows whether an MCP tool is safe to repeat.
  if (method.action.type === 'mcp' && method.idempotent === undefined) return undefined;
  if (isRepeatable(method) || isUndoable(method) || method.pivot || optional) return undefined;
  const sequel = isTool ? 'it is not retried, and a crash or a lost answer' : 'any failure or crash';
  return `${named(id)} cannot heal: once it has started, ${sequel} goes to a person. Declare \`idempotent: true\` if it is safe to run twice, or give it an \`undo\`. If it is neither, say so with \`pivot: true\`.`;
}

/** The nodes that no repair may run again, and what to declare about each. Another file's are named where it is first used. */
export function healingAdvice(workflow: Workflow): HealingAdvice[] {
  const unseen = new Map(Object.entries(workflow.files ?? {}));
  const within = (nodes: NodeSpec[], prefix: string, skills: Skill[], areTools = false): HealingAdvice[] =>
    nodes.flatMap((spec) => {
      const nodeId = prefix + spec.id;
      const { action } = spec.method;
      if (action.type === 'workflow') {
        const file = unseen.get(action.name);
        unseen.delete(action.name);
        return within(file?.nodes ?? [], `${nodeId}/`, file?.skills ?? []);
      }
      if (action.type === 'agent')
        return within(
          action.tools.map((tool) => toolSpecOf(skills, tool)),
          `${nodeId}/`,
          skills,
          true,
        );
      const message = adviceFor(nodeId, spec, areTools);
      return message
        ? [{ nodeId, message }]
        : within(spec.inner ?? [], action.type === 'group' ? `${nodeId}/` : prefix, skills);
    });
  return workflow.repair === 'off' ? [] : within(workflow.nodes, '', workflow.skills);
}
