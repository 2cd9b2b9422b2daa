import type { Failure, JsonObject } from '@reweave/engine';
import { clip } from '../files/wording.ts';
import type { Settings } from '../settings/settings.ts';
import { withoutAbsent } from '../values/json-values.ts';
import { Redactor } from '../values/redactor.ts';
import { patienceFor } from './catalogue/catalogue.ts';
import { ABANDONED, type Route, type RouteContext } from './chain/route.ts';
import { attributed, ClassifiedError } from './classifier/classify.ts';
import { splitModelId } from './model-id.ts';
import type { ModelCaller, ModelRequest } from './models.ts';
import { type CallResult, callModel } from './sdk/call-model.ts';
import { sizeOf, usageOf } from './usage.ts';

export const STOPPED: Failure = { kind: 'TIMEOUT', message: 'The call was ended before the model had answered.' };
const OVER_BUDGET: Failure = { kind: 'BUDGET_EXCEEDED', message: 'The budget allows no further call.' };

const MESSAGE_LENGTH = 400;
/** A stream wraps every few characters in an event, so a reply is many times the size of its text. */
const REPLY_OVERHEAD = 8;

function keyIn(variable: string | undefined, settings: Settings): string {
  return (variable && settings.env[variable]?.trim()) || '';
}

/** One short line with no secret in it. It is cut last, so that no part of one is left at the cut. */
function presentable(failure: Failure, key: string, { redactor }: ModelCaller): Failure {
  const keyless = new Redactor([key]).text(failure.message);
  const line = (redactor?.text(keyless) ?? keyless).replace(/[\s\p{Cc}]+/gu, ' ').trim();
  return { ...failure, message: clip(line, MESSAGE_LENGTH) };
}

/** A fault of this process's set-up. It counts against no breaker, as other processes may be set up well. */
function unsent(kind: Failure['kind'], message: string): CallResult {
  return { text: '', failure: { kind, message }, mayBeBilled: false };
}

function receivedOf({ text, finishReason }: CallResult): JsonObject | undefined {
  return text || finishReason ? { text, ...(finishReason && { finishReason }) } : undefined;
}

async function send(
  model: string,
  request: ModelRequest,
  settings: Settings,
  { signal, heard }: RouteContext,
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
  caller: ModelCaller,
  settings: Settings,
): Route<string> {
  const { provider: providerName, name } = splitModelId(model);
  const provider = settings.providers.get(providerName);
  const { recorder } = caller;
  return {
    model,
    hedgeMs: provider && patienceFor(name, provider).hedgeMs,
    concurrency: provider?.concurrency,
    async call(context) {
      const { prompt, system, maxTokens, temperature } = request;
      const sent = withoutAbsent({ system, maxTokens, temperature }) as JsonObject;
      const call = { model, prompt, sent, size: await sizeOf(model, request, settings), after: context.after };
      const attempt = await context.offTheClock(recorder.calling(call, context.signal)).catch(() => {
        throw new ClassifiedError(STOPPED);
      });
      if (attempt === undefined) throw new ClassifiedError(OVER_BUDGET);
      const result = await send(model, request, settings, context);
      const usage = await usageOf(model, request, result, settings);
      const { aborted, reason } = context.signal;
      if (aborted) {
        recorder.called(attempt, reason === ABANDONED ? { usage, abandoned: true } : { usage, failure: STOPPED });
        throw reason;
      }
      const key = keyIn(provider?.apiKeyEnv, settings);
      const failure = result.failure && attributed(presentable(result.failure, key, caller), model);
      recorder.called(attempt, { usage, failure, received: receivedOf(result) });
      if (failure) throw new ClassifiedError(failure);
      return result.text;
    },
  };
}
