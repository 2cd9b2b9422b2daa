import { type Failure, stringifyJson } from '@reweave/engine';
import { isOpenAiReasoner } from './catalogue/names.ts';
import type { ModelRequest } from './models.ts';
import type { Target } from './sdk/call-model.ts';
import type { Wording } from './sdk/generate.ts';
import { takesNatively } from './sdk/native-schema.ts';

/** A part of a request that some servers refuse, and that can be left out or said in another way. */
export type Feature = 'max_tokens' | 'temperature' | 'stream_options' | 'schema' | `schema ${string}`;

const UNSUPPORTED = /unsupported|not support|only the default|deprecated/i;
const ABOUT_SCHEMAS =
  /response.?(format|schema)|json.?schema|structured.?output|output.?(config|format)|grammar|guided/i;
const ABOUT_THIS_SCHEMA = /invalid (json )?schema|schema conversion|schema is too/i;
const MOST_REMEMBERED = 1_000;

function featureOf({ schema }: ModelRequest): Feature {
  return `schema ${stringifyJson(schema)}`;
}

/** What each model's server has refused, so that it is not sent again. */
export class Quirks {
  readonly #refused = new Map<string, Set<Feature>>();

  remember(model: string, features: Feature[]): void {
    const known = [...(this.#refused.get(model) ?? [])].slice(-MOST_REMEMBERED);
    if (features.length > 0) this.#refused.set(model, new Set([...known, ...features]));
  }

  /** The request as this model takes it, also without the `suspects`. */
  word({ model, name, provider }: Target, request: ModelRequest, suspects: Feature[]): Wording {
    const refuses = (feature: Feature): boolean =>
      suspects.includes(feature) || !!this.#refused.get(model)?.has(feature);
    // The other types' SDKs know their own models.
    const reasons = provider.type === 'openai-compatible' && isOpenAiReasoner(name);
    const { schema, temperature } = request;
    const sendsSchema =
      schema !== undefined &&
      takesNatively(provider.type, schema) &&
      !refuses('schema') &&
      !refuses(featureOf(request));
    return {
      ...request,
      schema: sendsSchema ? schema : undefined,
      temperature: reasons || refuses('temperature') ? undefined : temperature,
      limitsCompletion: reasons || refuses('max_tokens'),
      asksForUsage: provider.type === 'openai-compatible' && provider.stream && !refuses('stream_options'),
    };
  }
}

/** The feature to try without after this failure. `isNamed` is false where the reply only leaves it possible. */
export function refusedFeature(
  sent: Wording,
  { kind }: Failure,
  body: string,
): { feature: Feature; isNamed: boolean } | undefined {
  const named = (feature: Feature): { feature: Feature; isNamed: boolean } => ({ feature, isNamed: true });
  if (kind === 'INVALID_REQUEST') {
    if (sent.maxTokens && !sent.limitsCompletion && /use .?max_completion_tokens/i.test(body))
      return named('max_tokens');
    if (sent.temperature !== undefined && /temperature/.test(body) && UNSUPPORTED.test(body))
      return named('temperature');
    if (sent.asksForUsage && /stream_options/.test(body) && !ABOUT_SCHEMAS.test(body)) return named('stream_options');
  }
  if (sent.schema === undefined || !['INVALID_REQUEST', 'SERVER_ERROR', 'MODEL_UNAVAILABLE'].includes(kind))
    return undefined;
  if (ABOUT_THIS_SCHEMA.test(body)) return named(featureOf(sent));
  if (ABOUT_SCHEMAS.test(body)) return named('schema');
  return kind === 'INVALID_REQUEST' ? { feature: 'schema', isNamed: false } : undefined;
}
