import { type CallSize, stringifyJson, type Usage } from '@reweave/engine';
import type { Settings } from '../settings/settings.ts';
import { withoutAbsent } from '../values/json-values.ts';
import { costOf, ratesOf } from './catalogue/prices.ts';
import { callText, fileTokensOf, inputOf, surroundingsOf } from './input.ts';
import type { ModelCallResult } from './sdk/call-model.ts';
import type { Wording } from './sdk/generate.ts';
import { likelyTokens, mostTokens } from './tokens.ts';

/** For the markers that a chat template puts around messages, and the system prompt that some add. */
const FRAMING_TOKENS = 40;
const TOKENS_A_MESSAGE = 12;
/** For the instructions on calling tools that a provider adds. */
const TOOL_USE_TOKENS = 350;

/** What a call reserves under a budget. */
export async function sizeOf(model: string, request: Wording, settings: Settings): Promise<CallSize> {
  const schema = request.schema === undefined ? '' : stringifyJson(request.schema);
  const { messages = [], transcript = [], tools = [] } = request;
  const count = transcript.reduce(
    (sum, entry) => sum + 1 + ('turn' in entry ? 2 * entry.results.length : 0),
    messages.length,
  );
  const framing = FRAMING_TOKENS + count * TOKENS_A_MESSAGE + (tools.length > 0 ? TOOL_USE_TOKENS : 0);
  return withoutAbsent({
    inputTokens:
      mostTokens(inputOf(request) + surroundingsOf(model, request) + schema) + fileTokensOf(request) + framing,
    outputTokens: request.maxTokens,
    usdPerMillion: await ratesOf(model, settings),
  });
}

/** What a call is charged. One that failed before any work has no usage. */
export async function usageOf(
  model: string,
  request: Wording,
  { mayBeBilled, counts, text, reasoning, calls }: ModelCallResult,
  settings: Settings,
): Promise<Usage | undefined> {
  if (!mayBeBilled) return undefined;
  const input = counts.input ?? likelyTokens(inputOf(request) + surroundingsOf(model, request)) + fileTokensOf(request);
  const output = counts.output ?? likelyTokens(reasoning + text + calls.map(callText).join(''));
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
