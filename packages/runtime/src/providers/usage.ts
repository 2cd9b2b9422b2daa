import type { CallSize, Usage } from '@reweave/engine';
import type { Settings } from '../settings/settings.ts';
import { withoutAbsent } from '../values/json-values.ts';
import { costOf, ratesOf } from './catalogue/prices.ts';
import type { ModelRequest } from './models.ts';
import type { CallResult } from './sdk/call-model.ts';

const BYTES_PER_TOKEN = 4;

function estimate(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

/** A count that is missing, or that no real call could have, is estimated. */
function reported(count: number | undefined): number | undefined {
  return count !== undefined && Number.isSafeInteger(count) && count > 0 ? count : undefined;
}

/** What a call reserves. The count of its prompt errs high, as digits and rare words take more tokens than prose. */
export async function sizeOf(model: string, request: ModelRequest, settings: Settings): Promise<CallSize> {
  const inputTokens = Math.ceil(Buffer.byteLength((request.system ?? '') + request.prompt) / 3.5) + 20;
  return withoutAbsent({ inputTokens, outputTokens: request.maxTokens, usdPerMillion: await ratesOf(model, settings) });
}

/** What a call is charged. One that failed before any work has no usage. */
export async function usageOf(
  model: string,
  request: ModelRequest,
  result: CallResult,
  settings: Settings,
): Promise<Usage | undefined> {
  if (!result.mayBeBilled) return undefined;
  const givenInput = reported(result.usage?.inputTokens.total);
  const givenOutput = reported(result.usage?.outputTokens.total);
  const input = givenInput ?? estimate((request.system ?? '') + request.prompt);
  const output = givenOutput ?? estimate(result.text);
  const usd = await costOf(model, settings, { input, output, cached: reported(result.usage?.inputTokens.cacheRead) });
  const estimated = !givenInput || (!givenOutput && output > 0);
  const unpriced = !(await ratesOf(model, settings));
  return {
    inputTokens: input,
    outputTokens: output,
    usd,
    ...(estimated && { estimated }),
    ...(unpriced && { unpriced }),
  };
}
