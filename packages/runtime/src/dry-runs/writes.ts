import { type Instance, isRepeatable, lineOf, type NodeSpec, type RunState } from '@reweave/engine';
import { declaredEffectOf, whyActionWrites } from '../actions/intercept.ts';

/** Whether a dry run would not carry the node out, as far as can be told without asking an MCP server. */
export function stepWrites(spec: NodeSpec, around: NodeSpec[]): boolean {
  const { method } = spec;
  if ([spec, ...around].some(declaredEffectOf)) return true;
  if (method.action.type === 'mcp') return !isRepeatable(method);
  return whyActionWrites(method.action, isRepeatable(method)) !== undefined;
}

export function writes(state: RunState, { spec }: Instance): boolean {
  return stepWrites(
    spec,
    [...lineOf(state, spec.id)].map((node) => node.spec),
  );
}
