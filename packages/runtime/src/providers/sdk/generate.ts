import type { JSONSchema7, LanguageModelV3, LanguageModelV3CallOptions, LanguageModelV3Usage } from '@ai-sdk/provider';
import type { ModelRequest } from '../models.ts';
import { isStrict } from './native-schema.ts';

/** A request as one model takes it. Its `schema`, if it has one, is sent as structured output. */
export interface Wording extends ModelRequest {
  /** `maxTokens` goes as `max_completion_tokens`, which OpenAI's reasoning models want on any host. */
  limitsCompletion: boolean;
  asksForUsage: boolean;
}

/** What the SDK made of a reply. */
export interface Generation {
  text: string;
  reasoning: string;
  usage?: LanguageModelV3Usage;
  /** In the provider's own word. */
  finishReason?: string;
  /** A stream came to no finish reason. The SDK raises no error for that. */
  unfinished?: boolean;
  error?: unknown;
}

function optionsOf(wording: Wording, model: LanguageModelV3): LanguageModelV3CallOptions {
  const { prompt, system, maxTokens, temperature, schema, limitsCompletion } = wording;
  const strictJsonSchema = schema !== undefined && isStrict(schema);
  const completionLimit = limitsCompletion ? maxTokens : undefined;
  return {
    prompt: [
      ...(system ? [{ role: 'system' as const, content: system }] : []),
      { role: 'user', content: [{ type: 'text', text: prompt }] },
    ],
    maxOutputTokens: limitsCompletion ? undefined : maxTokens,
    temperature,
    responseFormat: schema === undefined ? undefined : { type: 'json', schema: schema as JSONSchema7 },
    providerOptions: {
      // The Responses API keeps what it is sent, unless it is told not to.
      openai: { strictJsonSchema, maxCompletionTokens: completionLimit, ...(usesResponses(model) && { store: false }) },
      compatible: { strictJsonSchema, max_completion_tokens: completionLimit },
      groq: { strictJsonSchema },
      // Otherwise the SDK may force a tool call in its place, which some models refuse.
      anthropic: { structuredOutputMode: 'outputFormat' },
    },
  };
}

function usesResponses(model: LanguageModelV3): boolean {
  return model.provider.endsWith('.responses');
}

async function whole(model: LanguageModelV3, options: LanguageModelV3CallOptions, into: Generation): Promise<void> {
  const { content, usage, finishReason } = await model.doGenerate(options);
  for (const part of content) if (part.type === 'text' || part.type === 'reasoning') into[part.type] += part.text;
  into.usage = usage;
  into.finishReason = finishReason.raw;
}

async function streamed(model: LanguageModelV3, options: LanguageModelV3CallOptions, into: Generation): Promise<void> {
  const { stream } = await model.doStream(options);
  into.unfinished = true;
  for await (const part of stream) {
    if (part.type === 'text-delta') into.text += part.delta;
    if (part.type === 'reasoning-delta') into.reasoning += part.delta;
    if (part.type === 'error') into.error ??= part.error;
    if (part.type === 'finish') {
      into.usage = part.usage;
      into.finishReason = part.finishReason.raw;
      // The Responses API names a reason only for a bad end, and reports its usage with any end.
      into.unfinished = usesResponses(model) ? part.usage.raw === undefined : !part.finishReason.raw;
    }
  }
}

/** Never rejects. What came before an error is kept, to be charged. */
export async function generate(model: LanguageModelV3, wording: Wording, stream: boolean): Promise<Generation> {
  const generation: Generation = { text: '', reasoning: '' };
  try {
    await (stream ? streamed : whole)(model, optionsOf(wording, model), generation);
  } catch (error) {
    generation.error = error;
  }
  return generation;
}
