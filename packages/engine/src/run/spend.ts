import { duration } from '../words.ts';
import type { Attempt, NodeState, RunHead, RunState, Spend } from './state.ts';

/** What a model call is expected to cost until the run has made one. */
const TYPICAL_CALL: Spend = { tokens: 2000, usd: 0.01 };

const add = (a: Spend, b: Spend): Spend => ({ usd: a.usd + b.usd, tokens: a.tokens + b.tokens });

/** Books a finished model call to its node, its run, and the failover that led to it. */
export function charge(state: RunState, node: NodeState, attempt: Attempt): void {
  const { head } = state;
  const { usd = 0, inputTokens = 0, outputTokens = 0 } = attempt.usage ?? {};
  const cost = { usd, tokens: inputTokens + outputTokens };
  const failover = state.mutations.get(attempt.failoverId ?? '');
  const repairing = node.tries > 1 || node.spec.role || attempt.purpose === 'REVIEW' || attempt.purpose === 'PLAN';
  node.usd += usd;
  head.spent = add(head.spent, cost);
  if (repairing || failover) head.spentOnRepairs = add(head.spentOnRepairs, cost);
  if (cost.tokens > 0) {
    const largest = head.largestCall ?? cost;
    head.largestCall = { usd: Math.max(largest.usd, usd), tokens: Math.max(largest.tokens, cost.tokens) };
  }
  if (failover) {
    Object.assign(failover, { helped: !attempt.failure && !attempt.abandoned, actualCost: 1, actualUsd: usd });
    state.index.touched.mutations.add(failover.id);
  }
}

export function activeMs(head: RunHead, now: number): number {
  return (head.pausedAt ?? now) - head.startedAt - head.pausedMs;
}

export function timeLeftMs(head: RunHead, now: number): number {
  return (head.budget.timeMs ?? Infinity) - activeMs(head, now);
}

/** Whether any money is left once that many further model calls are paid for. */
export function hasMoney(head: RunHead, afterCalls: number): boolean {
  const { usd = Infinity, tokens = Infinity } = head.budget;
  const call = head.largestCall ?? TYPICAL_CALL;
  return head.spent.usd + afterCalls * call.usd < usd && head.spent.tokens + afterCalls * call.tokens < tokens;
}

/** Says which limit is spent. Money holds up only work that costs money. */
export function spentLimit(head: RunHead, now: number, costsMoney: boolean): string | undefined {
  const { usd = Infinity, tokens = Infinity, timeMs = Infinity } = head.budget;
  const { spent } = head;
  if (activeMs(head, now) >= timeMs) return `it has run for ${duration(activeMs(head, now))} of ${duration(timeMs)}`;
  if (!costsMoney) return undefined;
  if (spent.usd >= usd) return `it has spent $${Number(spent.usd.toPrecision(3))} of $${usd}`;
  return spent.tokens >= tokens ? `it has used ${spent.tokens} of ${tokens} tokens` : undefined;
}
