import type { Spend, Usage } from '../model/records/attempt.ts';
import type { RunHead } from './state.ts';

export const NO_SPEND: Spend = { usd: 0, tokens: 0 };

export function sumOf(...spends: Spend[]): Spend {
  return spends.reduce((a, b) => ({ usd: a.usd + b.usd, tokens: a.tokens + b.tokens }), NO_SPEND);
}

export function spendOf(usage: Usage | undefined): Spend {
  return usage ? { usd: usage.usd, tokens: usage.inputTokens + usage.outputTokens } : NO_SPEND;
}

/** Books a finished model call to its run. */
export function charge(head: RunHead, usage: Usage): void {
  const cost = spendOf(usage);
  const largest = head.largestCall ?? cost;
  head.spent = sumOf(head.spent, cost);
  if (usage.unpriced) head.unpriced = true;
  if (cost.tokens > 0)
    head.largestCall = { usd: Math.max(largest.usd, cost.usd), tokens: Math.max(largest.tokens, cost.tokens) };
}
