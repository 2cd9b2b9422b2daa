// The guard of tests and backtests. Every action starts in `carryOut`, which asks here first.

import { type Action, callsModels, isPerformed, isRepeatable, type NodeSpec } from '@reweave/engine';
import { actionOf } from './reveal.ts';
import type { Answer, Prepared, Step } from './step.ts';

/** An action that is about to start. */
export interface PendingAction {
  action: Action | undefined;
  step: Step;
  prepared: Prepared;
}

/** Answers in place of the actions of a dry run. */
export interface Interceptor {
  /** The nodes that this instance runs in, and for a helper the one that it works for. */
  around(nodeId: string): NodeSpec[];
  /** Its own answer to an action that writes nothing. With none, the action is carried out. */
  offer(pending: PendingAction): Promise<Answer | undefined>;
  /** The answer to an action that may write. `why` follows the node's name in a sentence. */
  replace(pending: PendingAction, why: string): Promise<Answer>;
}

/** What marks a whole step as one that changes the world, whatever its action. */
export function declaredEffectOf({ method, approve }: Pick<NodeSpec, 'method' | 'approve'>): string | undefined {
  const fields = { undo: method.undo, pivot: method.pivot, snapshot: method.snapshot, approve };
  return Object.entries(fields).find(([, value]) => value !== undefined && value !== false)?.[0];
}

/** Why the action itself may write. A kind that is not known to be harmless here is taken to write. */
export function whyActionWrites(action: Action, isSafeToRepeat: boolean): string | undefined {
  if (callsModels(action) || !isPerformed(action)) return undefined;
  switch (action.type) {
    case 'llm':
    case 'join':
    case 'pick':
    case 'file':
      return undefined;
    case 'run':
    case 'call':
      return isSafeToRepeat ? undefined : 'is not declared `idempotent`';
    case 'worker':
      return "is a worker's task";
    case 'http':
      if (!/^(GET|HEAD)$/i.test(action.method)) return `sends a ${action.method} request`;
      return isSafeToRepeat ? undefined : 'is declared unsafe to repeat';
    default:
      return 'may have a side effect';
  }
}

async function whyItWrites({ action, step }: PendingAction, interceptor: Interceptor): Promise<string | undefined> {
  const { purpose, job, services, assignment } = step;
  if (!action || purpose === 'undo') return 'is an undo';
  // A run repeats a check freely, and it is no part of its node's side effect.
  const isCheck = purpose === 'check';
  const declared = isCheck
    ? undefined
    : [job.node, ...interceptor.around(job.node.id)].map(declaredEffectOf).find(Boolean);
  if (declared) return `is a step with \`${declared}\`, or a part of one`;
  if (action.type !== 'mcp') return whyActionWrites(action, isCheck || isRepeatable(job.node.method));
  if (!isCheck && job.node.method.idempotent === false) return 'is declared unsafe to repeat';
  const tool = await services.mcp.tool(action.server, action.tool, assignment.stop.signal).catch(() => undefined);
  return tool?.readOnly ? undefined : 'calls an MCP tool that is not known to be read-only';
}

/** Nothing only if the action writes nothing, and the interceptor leaves it to be carried out. */
export async function intercept(interceptor: Interceptor, prepared: Prepared, step: Step): Promise<Answer | undefined> {
  const pending = { action: actionOf(step.job, step.purpose), step, prepared };
  const why = await whyItWrites(pending, interceptor);
  return why === undefined ? interceptor.offer(pending) : interceptor.replace(pending, why);
}
