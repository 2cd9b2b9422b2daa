import type { WorkflowDefinition } from '@reweave/runtime';

/**
 * Gives the definition back. It is there for its types, which know every field of a workflow file, and the ids of these
 * nodes and the names of these skills.
 */
export function defineWorkflow<NodeId extends string, SkillName extends string = never>(
  definition: WorkflowDefinition<NodeId, SkillName>,
): WorkflowDefinition {
  return definition;
}
