import type { ApprovalRule } from './workflow.ts';

const bare = (condition: string): string => condition.trim().replace(/^\{\{-?(.*?)-?\}\}$/s, '$1');

/**
 * The rule of a node that uses a skill. It asks whenever either would, the approvers of both hold, and the node's
 * wording and limits win.
 */
export function withSkillsRule(
  own: ApprovalRule | undefined,
  skills: ApprovalRule | undefined,
): ApprovalRule | undefined {
  if (!own || !skills) return own ?? skills;
  const either = own.if && skills.if && (own.if === skills.if ? own.if : `(${bare(own.if)}) or (${bare(skills.if)})`);
  const by = own.by && skills.by ? [...skills.by, ...own.by] : (own.by ?? skills.by);
  return { ...skills, ...own, if: either, ...(by && { by }) };
}
