import type { LanguageModelV3Usage } from '@ai-sdk/provider';
import type { Json } from '@reweave/engine';
import type { Tokens } from '../catalogue/prices.ts';
import { documentsOf, fieldAt, type ProviderReply } from '../classifier/reply.ts';

/** The tokens that a provider reported. A count that is missing, or that no real call could have, is absent. */
export type Counts = Partial<Tokens>;

const CACHE_READS = ['cache_read_input_tokens', 'prompt_cache_hit_tokens'];
const CACHE_WRITES = [
  'cache_creation_input_tokens',
  'prompt_tokens_details.cache_write_tokens',
  'prompt_tokens_details.cache_creation_tokens',
];

function sane(count: unknown): number {
  return typeof count === 'number' && Number.isSafeInteger(count) && count > 0 ? count : 0;
}

/** Servers of the chat format disagree on whether cached and reasoning tokens are inside the two main counts. */
export function countsOf(usage: LanguageModelV3Usage | undefined): Counts {
  if (!usage) return {};
  const raw = (...paths: string[]): number => Math.max(...paths.map((path) => sane(fieldAt(usage.raw as Json, path))));
  const cached = sane(usage.inputTokens.cacheRead) || raw(...CACHE_READS);
  const cacheWritten = sane(usage.inputTokens.cacheWrite) || raw(...CACHE_WRITES);
  const reasoning = sane(usage.outputTokens.reasoning) || raw('reasoning_tokens');
  let input = sane(usage.inputTokens.total);
  let output = sane(usage.outputTokens.total);
  const unexplained = (): number => Math.max(0, raw('total_tokens') - input - output);

  const inCache = cached + cacheWritten;
  if (inCache > input || (inCache > 0 && unexplained() === inCache)) input += inCache;
  // Some count reasoning in the total alone.
  if (input > 0 && unexplained() > 0) output += unexplained();
  else if (reasoning > output) output += reasoning;
  return { input: input || undefined, output: output || undefined, cached, cacheWritten };
}

/** For a Gemini answer that broke off while it was being continued: the SDK then forgets what the earlier requests used. */
export function countsOfContinued(replies: ProviderReply[]): Counts {
  const reports = replies.map(({ body }) => documentsOf(body).findLast((part) => part.usageMetadata)?.usageMetadata);
  const sum = (field: string): number => reports.reduce<number>((all, one) => all + sane(fieldAt(one, field)), 0);
  return {
    input: sum('promptTokenCount') || undefined,
    output: sum('candidatesTokenCount') + sum('thoughtsTokenCount') || undefined,
    cached: sum('cachedContentTokenCount'),
  };
}
