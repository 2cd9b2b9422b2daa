import type { Failure, JsonObject, Usage } from '@reweave/engine';
import { CircuitBreakerRegistry } from '../breakers/registry.ts';
import type { Settings } from '../settings/settings.ts';
import { schemaComplaint } from '../values/json-schema.ts';
import { tryParseJson } from '../values/json-values.ts';
import { retirementOf } from './catalogue/catalogue.ts';
import { ratesOf } from './catalogue/prices.ts';
import { createModels } from './create-models.ts';
import { splitModelId } from './model-id.ts';
import type { CallRecorder } from './models.ts';

export interface ModelFinding {
  aspect: 'key' | 'name' | 'call' | 'streaming' | 'structured output' | 'price';
  /** A `note` is something that works, but not as well as it could. */
  verdict: 'ok' | 'note' | 'fault';
  message: string;
}

interface Attempt {
  sent?: JsonObject;
  usage?: Usage;
  failure?: Failure;
  received?: JsonObject;
}

/** The prompt does not hold the schema, so only structured output can lead to an answer that fits. */
const TRIAL = {
  prompt: 'Say hello, in one word.',
  schema: {
    type: 'object',
    properties: { greeting: { type: 'string', enum: ['hello'] } },
    required: ['greeting'],
    additionalProperties: false,
  },
  // Room for a model that reasons first.
  maxTokens: 1_000,
};

async function tryOut(model: string, settings: Settings): Promise<Attempt[]> {
  const attempts: Attempt[] = [];
  const recorder: CallRecorder = {
    calling: async ({ sent }) => attempts.push({ sent }),
    called: (number, result) => Object.assign(attempts[number - 1] ?? {}, result),
  };
  const caller = { recorder, signal: new AbortController().signal };
  const reply = await createModels(settings, new CircuitBreakerRegistry()).ask({ models: [model], ...TRIAL }, caller);
  return attempts.length === 0 && 'failure' in reply ? [reply] : attempts;
}

function onStreaming({ received }: Attempt, provider: string, isAskedFor: boolean): ModelFinding {
  if (received?.streamed) return { aspect: 'streaming', verdict: 'ok', message: 'The answer was streamed.' };
  const cause = isAskedFor ? 'The server answered in one piece.' : `providers.${provider}.stream is false.`;
  const fix = `For long answers, raise providers.${provider}.timeout and hedge.`;
  return { aspect: 'streaming', verdict: 'note', message: `${cause} ${fix}` };
}

function onStructuredOutput(first: Attempt, { sent, received }: Attempt): ModelFinding {
  const aspect = 'structured output';
  const answer = tryParseJson(String(received?.text));
  if (answer !== undefined && !schemaComplaint(TRIAL.schema, answer, 'answer'))
    return { aspect, verdict: 'ok', message: 'The answer kept to the schema.' };
  let cause = 'This provider takes no schema.';
  if (sent?.schema) cause = 'The server ignored the schema.';
  else if (first.sent?.schema) cause = `The server refused the schema (${first.failure?.message}).`;
  return { aspect, verdict: 'note', message: `${cause} Schemas still go in the prompt, and every answer is checked.` };
}

async function onPrice(model: string, usage: Usage | undefined, settings: Settings): Promise<ModelFinding> {
  const rates = await ratesOf(model, settings);
  if (!rates) {
    const fix = `Add "${model}: { usdPerMillion: { input: …, output: … } }" under models in reweave.yaml.`;
    return { aspect: 'price', verdict: 'note', message: `It is not known, so a usd budget is refused. ${fix}` };
  }
  const price = `$${rates.input} in and $${rates.output} out for a million tokens.`;
  if (usage?.estimated)
    return { aspect: 'price', verdict: 'note', message: `${price} The server reports no usage, so it is estimated.` };
  const used = usage ? ` This call used ${usage.inputTokens} and ${usage.outputTokens}.` : '';
  return { aspect: 'price', verdict: 'ok', message: price + used };
}

/** Makes one tiny call, outside any run and its breakers, and tells what it shows of the model's set-up. */
export async function examineModel(model: string, settings: Settings): Promise<ModelFinding[]> {
  const attempts = await tryOut(model, settings);
  const [first = {}, last = {}] = [attempts[0], attempts.at(-1)];
  const price = await onPrice(model, last.usage, settings);
  // A model that runs on past the limit has still shown that it can be reached.
  if (last.failure && last.failure.kind !== 'TRUNCATED_OUTPUT') {
    const { kind, message } = last.failure;
    const retirement = retirementOf(model, settings);
    const aspect = kind === 'AUTH' || kind === 'QUOTA' ? 'key' : kind === 'MODEL_UNAVAILABLE' ? 'name' : 'call';
    const faults: ModelFinding[] = retirement && aspect === 'name' ? [] : [{ aspect, verdict: 'fault', message }];
    if (retirement) faults.push({ aspect: 'name', verdict: 'fault', message: retirement });
    return [...faults, price];
  }
  const { provider } = splitModelId(model);
  const { apiKeyEnv, stream = true } = settings.providers.get(provider) ?? {};
  return [
    { aspect: 'key', verdict: 'ok', message: apiKeyEnv ? `${apiKeyEnv} was accepted.` : 'None is needed.' },
    { aspect: 'name', verdict: 'ok', message: 'The server answered to it.' },
    onStreaming(last, provider, stream),
    onStructuredOutput(first, last),
    price,
  ];
}
