import type {
  JSONObject,
  JSONSchema7,
  LanguageModelV3,
  LanguageModelV3CallOptions,
  LanguageModelV3Content,
  LanguageModelV3Usage,
  SharedV3Warning,
} from '@ai-sdk/provider';
import type { Attached } from '../attachments.ts';
import type { ModelRequest } from '../models.ts';
import type { Target } from './call-model.ts';
import { usesResponses } from './clients.ts';
import { messagesOf } from './conversation.ts';
import { isStrict } from './native-schema.ts';
import { droppedBySdk, type Options, optionsFor } from './options.ts';
import { toolOf } from './tools.ts';
import type { Part } from './turn.ts';

/** A request as one model takes it. Its `schema`, if it has one, is sent as structured output. */
export interface Wording extends ModelRequest {
  attached: Attached;
  /** Whether the model gets back its own reasoning and signatures. */
  sendsReasoning: boolean;
  /** `maxTokens` goes as `max_completion_tokens`, which OpenAI's reasoning models want on any host. */
  limitsCompletion: boolean;
  asksForUsage: boolean;
}

/** What the SDK made of a reply. */
export interface Generation {
  parts: Part[];
  usage?: LanguageModelV3Usage;
  /** In the provider's own word. */
  finishReason?: string;
  /** A stream came to no finish reason. The SDK raises no error for that. */
  unfinished?: boolean;
  error?: unknown;
  /** A sentence for each option that was not sent. */
  ignored: string[];
}

function callOptionsOf(
  target: Target,
  wording: Wording,
  { sampling, own }: Options,
): Omit<LanguageModelV3CallOptions, 'prompt'> {
  const { maxTokens, temperature, schema, limitsCompletion, tools = [] } = wording;
  const strictJsonSchema = schema !== undefined && isStrict(schema);
  const completionLimit = limitsCompletion ? maxTokens : undefined;
  const { type } = target.provider;
  const responses = usesResponses(target);
  const fixed = {
    // The Responses API keeps what it is sent, unless it is told not to.
    openai: { strictJsonSchema, maxCompletionTokens: completionLimit, ...(responses && { store: false }) },
    'openai-compatible': { strictJsonSchema, max_completion_tokens: completionLimit },
    groq: { strictJsonSchema },
    // Otherwise the SDK may force a tool call in its place, which some models refuse.
    anthropic: { structuredOutputMode: 'outputFormat' },
    google: {},
    deepseek: {},
  }[type];
  return {
    ...sampling,
    maxOutputTokens: limitsCompletion ? undefined : maxTokens,
    temperature,
    responseFormat: schema === undefined ? undefined : { type: 'json', schema: schema as JSONSchema7 },
    // By default the Responses API makes every argument a required one.
    tools:
      tools.length > 0 ? tools.map((tool) => ({ ...toolOf(tool), ...(responses && { strict: false }) })) : undefined,
    providerOptions: { [type === 'openai-compatible' ? 'compatible' : type]: { ...fixed, ...(own as JSONObject) } },
  };
}

function partOf(content: LanguageModelV3Content): Part[] {
  const metadata = content.providerMetadata;
  if (content.type === 'text' || content.type === 'reasoning')
    return [{ type: content.type, text: content.text, metadata }];
  if (content.type !== 'tool-call' || content.providerExecuted) return [];
  return [{ type: 'call', id: content.toolCallId, name: content.toolName, text: content.input, metadata }];
}

async function whole(
  model: LanguageModelV3,
  options: LanguageModelV3CallOptions,
  into: Generation,
): Promise<SharedV3Warning[]> {
  const { content, usage, finishReason, warnings } = await model.doGenerate(options);
  into.parts = content.flatMap(partOf);
  into.usage = usage;
  into.finishReason = finishReason.raw;
  return warnings;
}

async function streamed(
  model: LanguageModelV3,
  options: LanguageModelV3CallOptions,
  into: Generation,
): Promise<SharedV3Warning[]> {
  const { stream } = await model.doStream(options);
  const open = new Map<string, Part>();
  let warnings: SharedV3Warning[] = [];
  into.unfinished = true;
  for await (const event of stream) {
    switch (event.type) {
      case 'text-start':
      case 'text-delta':
      case 'text-end':
      case 'reasoning-start':
      case 'reasoning-delta':
      case 'reasoning-end': {
        const type = event.type.startsWith('text') ? 'text' : 'reasoning';
        const key = `${type} ${event.id}`;
        if (event.type.endsWith('start') || !open.has(key)) {
          open.set(key, { type, text: '' });
          into.parts.push(open.get(key) as Part);
        }
        const part = open.get(key) as Part;
        if ('delta' in event) part.text += event.delta;
        // A signature may come with any event of its block.
        part.metadata = event.providerMetadata ?? part.metadata;
        break;
      }
      case 'tool-call':
        into.parts.push(...partOf(event));
        break;
      case 'stream-start':
        ({ warnings } = event);
        break;
      case 'error':
        into.error ??= event.error;
        break;
      case 'finish':
        into.usage = event.usage;
        into.finishReason = event.finishReason.raw;
        // The Responses API names a reason only for a bad end, and reports its usage with any end.
        into.unfinished = model.provider.endsWith('.responses')
          ? event.usage.raw === undefined
          : !event.finishReason.raw;
    }
  }
  return warnings;
}

/** Never rejects. What came before an error is kept, to be charged. */
export async function generate(
  model: LanguageModelV3,
  target: Target,
  wording: Wording,
  stream: boolean,
): Promise<Generation> {
  const generation: Generation = { parts: [], ignored: [] };
  try {
    const prompt = messagesOf(target, wording);
    const options = optionsFor(target, wording.options?.[target.provider.name] ?? {}, prompt);
    const warnings = await (stream ? streamed : whole)(
      model,
      { prompt, ...callOptionsOf(target, wording, options) },
      generation,
    );
    generation.ignored = [...options.ignored, ...droppedBySdk(target, options, warnings)];
  } catch (error) {
    generation.error = error;
  }
  return generation;
}
