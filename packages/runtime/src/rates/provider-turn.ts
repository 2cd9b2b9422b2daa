import type { CallSize, Usage } from '@reweave/engine';
import type { ProviderSettings } from '../settings/settings.ts';
import type { Pacer } from './pacer.ts';

/** Waits until the provider's rates allow a call. Gives the function to call with what it used, if it used anything. */
export async function providerTurn(
  pacer: Pacer | undefined,
  { name, rate: { requests, tokens } = {} }: ProviderSettings,
  { inputTokens, outputTokens = 0 }: CallSize,
  signal: AbortSignal,
  workflow?: string,
): Promise<(usage?: Usage) => Promise<void>> {
  const estimate = tokens && { name: `tokens:${name}`, rate: tokens, amount: inputTokens + outputTokens };
  if (estimate) await pacer?.wait(estimate, signal, workflow);
  const isCharged = estimate && !signal.aborted;
  if (requests) await pacer?.wait({ name: `requests:${name}`, rate: requests, amount: 1 }, signal, workflow);
  return async (usage) => {
    if (isCharged) await pacer?.correct(estimate, usage ? usage.inputTokens + usage.outputTokens : 0);
  };
}
