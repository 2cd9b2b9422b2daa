// A step's `options` as the SDK takes them. The SDK drops an unknown one in silence, so the known ones are listed here.
import type { LanguageModelV3CallOptions, LanguageModelV3Message, SharedV3Warning } from '@ai-sdk/provider';
import type { JsonObject } from '@reweave/engine';
import { suggest } from '../../files/wording.ts';
import type { ProviderType } from '../../settings/settings.ts';
import { mapJson, plainCopy } from '../../values/json-values.ts';
import type { Target } from './call-model.ts';
import { usesResponses } from './clients.ts';

const SAMPLING = ['topP', 'topK', 'seed', 'stopSequences', 'frequencyPenalty', 'presencePenalty'] as const;
const OPENAI = `reasoningEffort textVerbosity serviceTier parallelToolCalls store metadata user safetyIdentifier
  promptCacheKey promptCacheOptions promptCacheRetention systemMessageMode forceReasoning`;

/** Less those that would have the provider run tools, keep the conversation, or answer with another model. */
const KNOWN: Record<Exclude<ProviderType, 'openai-compatible'> | 'responses', string> = {
  openai: `${OPENAI} logitBias prediction`,
  responses: `${OPENAI} reasoningSummary reasoningMode reasoningContext`,
  anthropic: 'thinking effort taskBudget speed inferenceGeo cacheControl metadata disableParallelToolUse anthropicBeta',
  google: 'thinkingConfig safetySettings threshold mediaResolution cachedContent labels serviceTier',
  deepseek: 'thinking reasoningEffort userId',
  groq: 'reasoningEffort reasoningFormat serviceTier parallelToolCalls user',
};
/** Their keys are the user's own words. */
const FREE_FORM = ['metadata', 'labels', 'logitBias'];
/** A compatible server is sent any option as it is written, except those that the step itself decides. */
const RESERVED =
  /^(model|messages|stream|streamOptions|tools|toolChoice|responseFormat|n|max(Completion)?Tokens|temperature)$/;

export interface Options {
  sampling: Pick<LanguageModelV3CallOptions, (typeof SAMPLING)[number]>;
  own: JsonObject;
  /** A sentence for each one that is not sent. */
  ignored: string[];
}

function camelCase(name: string): string {
  return name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
}

/** Anthropic's thinking on a budget cannot be switched on in a loop of calls that began without it. */
function beganWithoutThinking(conversation: LanguageModelV3Message[]): boolean {
  const first = conversation[conversation.findLastIndex(({ role }) => role === 'user') + 1];
  return first?.role === 'assistant' && first.content[0]?.type !== 'reasoning';
}

export function optionsFor(target: Target, written: JsonObject, conversation: LanguageModelV3Message[]): Options {
  const { type } = target.provider;
  const known =
    type === 'openai-compatible' ? undefined : KNOWN[usesResponses(target) ? 'responses' : type].split(/\s+/);
  const options: Options = { sampling: {}, own: {}, ignored: [] };
  const ignore = (name: string, why: string): void => void options.ignored.push(ignoring(target, name, why));
  for (const [key, value] of Object.entries(plainCopy(written))) {
    const name = camelCase(key).replace(/^stop$/, 'stopSequences');
    if (!known && name === 'topK') options.own.top_k = value;
    else if (SAMPLING.some((each) => each === name))
      Object.assign(options.sampling, { [name]: name === 'stopSequences' ? [value].flat() : value });
    else if (RESERVED.test(name)) ignore(key, 'The step itself sets that.');
    else if (!known) options.own[key] = value;
    else if (!known.includes(name))
      ignore(key, suggest(name, [...known, ...SAMPLING]).trim() || `Its own options are ${known.join(', ')}.`);
    else if (
      type === 'anthropic' &&
      name === 'thinking' &&
      Object(value).type === 'enabled' &&
      beganWithoutThinking(conversation)
    )
      ignore(key, 'It cannot start to think in a loop of tool calls that began without thinking.');
    else options.own[name] = FREE_FORM.includes(name) ? value : mapJson(value, (scalar) => scalar, camelCase);
  }
  return options;
}

function ignoring({ model }: Target, name: string, why = ''): string {
  return `The model ${model} ignores the option ${name}. ${why}`.trim();
}

/** The SDK's warnings that are about one of these options. */
export function droppedBySdk(target: Target, { sampling, own }: Options, warnings: SharedV3Warning[]): string[] {
  return Object.keys({ ...sampling, ...own }).flatMap((name) => {
    const warning = warnings.find((each) =>
      (each.type === 'other' ? each.message : each.feature).split(/\W+/).includes(name),
    );
    if (!warning || warning.type === 'compatibility') return [];
    return ignoring(target, name, warning.type === 'other' ? warning.message : warning.details);
  });
}
