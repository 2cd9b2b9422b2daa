import type { LanguageModelV3, LanguageModelV3CallOptions, LanguageModelV3Usage } from '@ai-sdk/provider';
import type { ModelRequest } from '../models.ts';

/** What the SDK made of a reply. */
export interface Generation {
  text: string;
  usage?: LanguageModelV3Usage;
  /** In the provider's own word. */
  finishReason?: string;
  /** A stream came to no finish reason. The SDK raises no error for that. */
  unfinished?: boolean;
  error?: unknown;
}

function optionsOf({ prompt, system, maxTokens, temperature }: ModelRequest): LanguageModelV3CallOptions {
  return {
    prompt: [
      ...(system ? [{ role: 'system' as const, content: system }] : []),
      { role: 'user', content: [{ type: 'text', text: prompt }] },
    ],
    maxOutputTokens: maxTokens,
    temperature,
  };
}

async function whole(model: LanguageModelV3, options: LanguageModelV3CallOptions): Promise<Generation> {
  const { content, usage, finishReason } = await model.doGenerate(options);
  return {
    text: content.map((part) => (part.type === 'text' ? part.text : '')).join(''),
    usage,
    finishReason: finishReason.raw,
  };
}

async function streamed(model: LanguageModelV3, options: LanguageModelV3CallOptions): Promise<Generation> {
  const generation: Generation = { text: '', unfinished: true };
  for await (const part of (await model.doStream(options)).stream) {
    if (part.type === 'text-delta') generation.text += part.delta;
    if (part.type === 'error') generation.error ??= part.error;
    if (part.type === 'finish') {
      generation.usage = part.usage;
      generation.finishReason = part.finishReason.raw;
      // The Responses API names a reason only for a bad end, and reports its usage with any end.
      generation.unfinished = model.provider.endsWith('.responses')
        ? part.usage.raw === undefined
        : !part.finishReason.raw;
    }
  }
  return generation;
}

/** Never rejects. */
export function generate(model: LanguageModelV3, request: ModelRequest, stream: boolean): Promise<Generation> {
  return (stream ? streamed : whole)(model, optionsOf(request)).catch((error: unknown) => ({ text: '', error }));
}
