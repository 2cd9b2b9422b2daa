import type { Attempt, NodeState, RunState, Spend } from './state.ts';

export const NO_SPEND: Spend = { usd: 0, tokens: 0 };

export function sum(...spends: Spend[]): Spend {
  return spends.reduce((a, b) => ({ usd: a.usd + b.usd, tokens: a.tokens + b.tokens }), NO_SPEND);
}

/** Adds to what a repair has cost. Each of its mutations shows the cost of the whole. */
export function bill(state: RunState, repairId: string, cost: Spend): void {
  const { head, mutations } = state;
  const actualUsd = (mutations.get(repairId)?.actualUsd ?? 0) + cost.usd;
  const prefix = `${head.id}.m`;
  head.spentOnRepairs = sum(head.spentOnRepairs, cost);
  for (let number = Number(repairId.slice(prefix.length)); ; number += 1) {
    const mutation = mutations.get(prefix + number);
    if (mutation?.repairId !== repairId || mutation.undoes) return;
    mutation.actualUsd = actualUsd;
    state.index.touched.mutations.add(mutation.id);
  }
}

/** Books a finished model call to its run, and to one repair at most, so that the repairs' costs add up to the run's. */
export function charge(state: RunState, node: NodeState, attempt: Attempt): void {
  const { head } = state;
  const { purpose, failoverId } = attempt;
  const { usd = 0, inputTokens = 0, outputTokens = 0, unpriced } = attempt.usage ?? {};
  const cost = { usd, tokens: inputTokens + outputTokens };
  const largest = head.largestCall ?? cost;
  head.spent = sum(head.spent, cost);
  if (unpriced) head.unpriced = true;
  if (cost.tokens > 0)
    head.largestCall = { usd: Math.max(largest.usd, usd), tokens: Math.max(largest.tokens, cost.tokens) };

  const failover = state.mutations.get(failoverId ?? '');
  if (failover) Object.assign(failover, { helped: !attempt.failure && !attempt.abandoned, actualCost: 1 });
  const repairId = failoverId ?? node.billedTo;
  if (purpose === 'REVIEW' || purpose === 'PLAN') node.unbilled = sum(node.unbilled ?? NO_SPEND, cost);
  else if (repairId && purpose !== 'UNDO') bill(state, repairId, cost);
}
