import { type Failure, stringifyJson } from '@reweave/engine';
import type { Attached } from './attachments.ts';
import { isOpenAiReasoner } from './catalogue/names.ts';
import type { ModelRequest } from './models.ts';
import type { Target } from './sdk/call-model.ts';
import type { Wording } from './sdk/generate.ts';
import { takesNatively, takesSchemaWithTools } from './sdk/native-schema.ts';

/** A part of a request that some servers refuse, and that can be left out or said in another way. */
export type Feature =
  | 'max_tokens'
  | 'temperature'
  | 'stream_options'
  | 'schema'
  | `schema ${string}`
  | 'reasoning'
  | 'signatures'
  | 'files in results'
  | 'these files in results';

const UNSUPPORTED = /unsupported|not support|only the default|deprecated/i;
const ABOUT_SCHEMAS =
  /response.?(format|schema)|json.?schema|structured.?output|output.?(config|format)|grammar|guided/i;
const ABOUT_THIS_SCHEMA = /invalid (json )?schema|schema conversion|schema is too/i;
const ABOUT_REASONING = /reasoning_content|\.reasoning\b|['"`]reasoning['"`]/;
const ABOUT_SIGNATURES = /signature|thinking`? block|redacted_thinking|encrypted.?content|\brs_\w+/i;
const ABOUT_FILES =
  /image|vision|multi.?modal|\bpdf|document|\bfile|content.{0,30}must be a string|invalid message format/i;
/** These say something of one transcript, and nothing of the server. */
const PASSING: Feature[] = ['signatures', 'these files in results'];
const MOST_REMEMBERED = 1_000;

function featureOf({ schema }: ModelRequest): Feature {
  return `schema ${stringifyJson(schema)}`;
}

/** What each model's server has refused, so that it is not sent again. */
export class Quirks {
  readonly #refused = new Map<string, Set<Feature>>();

  remember(model: string, features: Feature[]): void {
    const known = [...(this.#refused.get(model) ?? [])].slice(-MOST_REMEMBERED);
    const lasting = features.filter((feature) => !PASSING.includes(feature));
    if (lasting.length > 0) this.#refused.set(model, new Set([...known, ...lasting]));
  }

  /** The request as this model takes it, also without the `suspects`. */
  word({ model, name, provider }: Target, request: ModelRequest, attached: Attached, suspects: Feature[]): Wording {
    const refuses = (feature: Feature): boolean =>
      suspects.includes(feature) || !!this.#refused.get(model)?.has(feature);
    // The other types' SDKs know their own models.
    const reasons = provider.type === 'openai-compatible' && isOpenAiReasoner(name);
    const { schema, temperature } = request;
    const sendsSchema =
      schema !== undefined &&
      takesNatively(provider.type, schema) &&
      (!request.tools?.length || takesSchemaWithTools(provider.type)) &&
      !refuses('schema') &&
      !refuses(featureOf(request));
    const showsResults = !refuses('files in results') && !refuses('these files in results');
    return {
      ...request,
      attached: showsResults ? attached : { ...attached, inResults: new Map() },
      sendsReasoning: !refuses('reasoning') && !refuses('signatures'),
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
    if (sent.sendsReasoning && sent.transcript?.length) {
      if (ABOUT_REASONING.test(body) && (UNSUPPORTED.test(body) || /not permitted|unknown|unrecognized/i.test(body)))
        return named('reasoning');
      if (ABOUT_SIGNATURES.test(body)) return named('signatures');
    }
    if (sent.attached.inResults.size > 0 && ABOUT_FILES.test(body))
      return named(
        UNSUPPORTED.test(body) && /image input|vision|modal/i.test(body)
          ? 'files in results'
          : 'these files in results',
      );
  }
  if (sent.schema === undefined || !['INVALID_REQUEST', 'SERVER_ERROR', 'MODEL_UNAVAILABLE'].includes(kind))
    return undefined;
  if (ABOUT_THIS_SCHEMA.test(body)) return named(featureOf(sent));
  if (ABOUT_SCHEMAS.test(body)) return named('schema');
  return kind === 'INVALID_REQUEST' ? { feature: 'schema', isNamed: false } : undefined;
}
