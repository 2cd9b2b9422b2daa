import { type CallSize, stringifyJson, type Usage } from '@reweave/engine';
import type { Settings } from '../settings/settings.ts';
import { withoutAbsent } from '../values/json-values.ts';
import { costOf, ratesOf } from './catalogue/prices.ts';
import { inputOf, type ModelRequest } from './models.ts';
import type { CallResult } from './sdk/call-model.ts';
import { likelyTokens, mostTokens } from './tokens.ts';

/** For the markers that a chat template puts around messages, and the system prompt that some add. */
const FRAMING_TOKENS = 40;

/** What a call reserves under a budget. */
export async function sizeOf(model: string, request: ModelRequest, settings: Settings): Promise<CallSize> {
  const schema = request.schema === undefined ? '' : stringifyJson(request.schema);
  return withoutAbsent({
    inputTokens: mostTokens(inputOf(request) + schema) + FRAMING_TOKENS,
    outputTokens: request.maxTokens,
    usdPerMillion: await ratesOf(model, settings),
  });
}

/** What a call is charged. One that failed before any work has no usage. */
export async function usageOf(
  model: string,
  request: ModelRequest,
  { mayBeBilled, counts, text, reasoning }: CallResult,
  settings: Settings,
): Promise<Usage | undefined> {
  if (!mayBeBilled) return undefined;
  const input = counts.input ?? likelyTokens(inputOf(request));
  const output = counts.output ?? likelyTokens(reasoning + text);
  const usd = await costOf(model, settings, { ...counts, input, output });
  const estimated = !counts.input || (!counts.output && output > 0);
  return {
    inputTokens: input,
    outputTokens: output,
    usd: usd ?? 0,
    ...(estimated && { estimated }),
    ...(usd === undefined && { unpriced: true }),
  };
}
