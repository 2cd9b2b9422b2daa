import type { Failure } from '@reweave/engine';
import type { Settings } from '../settings/settings.ts';
import { patienceFor } from './catalogue/catalogue.ts';
import { ABANDONED, type CallContext, type Route } from './chain/route.ts';
import { attributed, ClassifiedError } from './classifier/classify.ts';
import { splitModelId } from './model-id.ts';
import type { CallRecorder, ModelRequest } from './models.ts';
import { type CallResult, callModel } from './sdk/call-model.ts';
import { usageOf } from './usage.ts';

export const STOPPED: Failure = { kind: 'TIMEOUT', message: 'The call was ended before the model had answered.' };
const OVER_BUDGET: Failure = { kind: 'BUDGET_EXCEEDED', message: 'The budget allows no further call.' };

const MESSAGE_LENGTH = 400;
/** Local servers take placeholders such as `x` or `none`, and hiding those would only garble the message. */
const SHORTEST_KEY = 6;
/** A stream wraps every few characters in an event, so a reply is many times the size of its text. */
const REPLY_OVERHEAD = 8;

function keyIn(variable: string | undefined, settings: Settings): string {
  return (variable && settings.env[variable]?.trim()) || '';
}

/** One short line with no key in it. It is cut last, so that no part of a key is left at the cut. */
function presentable(message: string, settings: Settings): string {
  const line = [...settings.providers.values()]
    .map(({ apiKeyEnv }) => keyIn(apiKeyEnv, settings))
    .filter((key) => key.length >= SHORTEST_KEY)
    .flatMap((key) => [key, encodeURIComponent(key)])
    .reduce((text, key) => text.replaceAll(key, '[redacted]'), message)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  return line.length > MESSAGE_LENGTH ? `${line.slice(0, MESSAGE_LENGTH).replace(/\p{Cs}$/u, '')}…` : line;
}

/** A fault of this process's set-up. It counts against no breaker, as other processes may be set up well. */
function unsent(kind: Failure['kind'], message: string): CallResult {
  return { text: '', failure: { kind, message }, mayBeBilled: false };
}

async function send(
  model: string,
  request: ModelRequest,
  settings: Settings,
  { signal, heard }: CallContext,
): Promise<CallResult> {
  const { provider: providerName, name } = splitModelId(model);
  const provider = settings.providers.get(providerName);
  if (!provider) return unsent('MODEL_UNAVAILABLE', `There is no provider ${providerName}. Add it to reweave.yaml.`);
  const { apiKeyEnv } = provider;
  const key = keyIn(apiKeyEnv, settings);
  if (apiKeyEnv && !key)
    return unsent('AUTH', `${apiKeyEnv} is not set. Put the key for ${providerName} in the environment or in .env.`);
  if (/[^ -~]/.test(key)) return unsent('AUTH', `${apiKeyEnv} holds a character that no key has. Paste the key again.`);
  const { timeoutMs } = patienceFor(name, provider);
  const maxBytes = settings.limits.valueBytes * REPLY_OVERHEAD;
  return callModel({ provider, name, key }, request, { timeoutMs, maxBytes, signal, heard }).catch((error) =>
    unsent('INVALID_REQUEST', `The provider ${providerName} could not be set up: ${error}`),
  );
}

/** One model of a request's chain, as a route whose call is on the run's record. */
export function modelRoute(
  model: string,
  request: ModelRequest,
  recorder: CallRecorder,
  settings: Settings,
): Route<string> {
  const { provider: providerName, name } = splitModelId(model);
  const provider = settings.providers.get(providerName);
  return {
    model,
    hedgeMs: provider && patienceFor(name, provider).hedgeMs,
    concurrency: provider?.concurrency,
    async call(context) {
      const attempt = await recorder.calling({ model, prompt: request.prompt, after: context.after }).catch(() => {
        throw new ClassifiedError(STOPPED);
      });
      if (attempt === undefined) throw new ClassifiedError(OVER_BUDGET);
      const result = await send(model, request, settings, context);
      const usage = await usageOf(model, request, result, settings);
      if (context.signal.aborted) {
        recorder.called(
          attempt,
          context.signal.reason === ABANDONED ? { usage, abandoned: true } : { usage, failure: STOPPED },
        );
        throw context.signal.reason;
      }
      const failure =
        result.failure &&
        attributed({ ...result.failure, message: presentable(result.failure.message, settings) }, model);
      recorder.called(attempt, { usage, failure });
      if (failure) throw new ClassifiedError(failure);
      return result.text;
    },
  };
}
