import { breakerRef, canResend, type Failure, type ModelFailure, type ModelTurn } from '@reweave/engine';
import { clip } from '../files/wording.ts';
import type { Pacer } from '../rates/pacer.ts';
import { providerTurn } from '../rates/provider-turn.ts';
import type { RouteCall } from '../rates/route-call.ts';
import type { PacedRoutes } from '../rates/routes.ts';
import type { Settings } from '../settings/settings.ts';
import { withoutAbsent } from '../values/json-values.ts';
import { Redactor } from '../values/redactor.ts';
import { adviceOn } from './advice.ts';
import type { Attachments } from './attachments.ts';
import { receivedOf, recordOf } from './call-record.ts';
import { patienceFor } from './catalogue/catalogue.ts';
import { ABANDONED, Held, type Route, type RouteContext } from './chain/route.ts';
import { attributed, ClassifiedError } from './classifier/classify.ts';
import { splitModelId } from './model-id.ts';
import type { ModelCaller, ModelRequest, ReplyWatcher } from './models.ts';
import { type Feature, type Quirks, refusedFeature } from './quirks.ts';
import { callModel, type ModelCallResult, type Target } from './sdk/call-model.ts';
import type { Wording } from './sdk/generate.ts';
import type { ServerQueue } from './sdk/server-queue.ts';
import { sizeOf, usageOf } from './usage.ts';
import type { Windows } from './windows.ts';

/** What all calls of one tenant in one process share. */
export interface Shared {
  settings: Settings;
  quirks: Quirks;
  windows: Windows;
  queueOf(provider: string): ServerQueue;
  /** Both are absent where there is no store, and so no other call to keep pace with. */
  pacer?: Pacer;
  routes?: PacedRoutes;
}

/** What the routes of one walk share. */
export interface Question {
  request: ModelRequest;
  caller: ModelCaller;
  attachments: Attachments;
}

export const STOPPED: Failure = { kind: 'TIMEOUT', message: 'The call was ended before the model had answered.' };
const OVER_BUDGET: Failure = { kind: 'BUDGET_EXCEEDED', message: 'The budget allows no further call.' };
const NO_TURN: Failure = {
  kind: 'RATE_LIMIT',
  message: 'It is kept to the pace of its rate limit, and has no turn soon.',
};

/** A turn that is further off than this is waited for only if the chain has no other model that can be asked. */
const NEAR_TURN_MS = 500;
const MESSAGE_LENGTH = 400;
/** A stream wraps every few characters in an event, so a reply is many times the size of its text. */
const REPLY_OVERHEAD = 8;

/** One short line with no secret in it. It is cut last, so that no part of one is left at the cut. */
function presentable(failure: Failure, target: Target, { redactor }: ModelCaller): Failure {
  const keyless = new Redactor([target.key]).text(failure.message);
  const line = clip((redactor?.text(keyless) ?? keyless).replace(/[\s\p{Cc}]+/gu, ' ').trim(), MESSAGE_LENGTH);
  const advice = failure.countedAgainst && adviceOn(failure, target);
  return { ...failure, message: advice ? `${line.replace(/(?<![.!?…])$/, '.')} ${advice}` : line };
}

/** A fault of this process's set-up. It counts against no breaker, as other processes may be set up well. */
function unsent(kind: Failure['kind'], message: string): ModelCallResult {
  return {
    text: '',
    reasoning: '',
    calls: [],
    ignored: [],
    counts: {},
    failure: { kind, message },
    mayBeBilled: false,
  };
}

async function send(
  target: Target,
  wording: Wording,
  { settings, windows, queueOf }: Shared,
  { signal, heard }: RouteContext,
  watcher?: ReplyWatcher,
): Promise<ModelCallResult> {
  const { provider, name, key } = target;
  const { apiKeyEnv } = provider;
  if (apiKeyEnv && !key)
    return unsent('AUTH', `${apiKeyEnv} is not set. Put the key for ${provider.name} in the environment or in .env.`);
  if (/[^ -~]/.test(key)) return unsent('AUTH', `${apiKeyEnv} holds a character that no key has. Paste the key again.`);
  const { timeoutMs } = patienceFor(name, provider);
  const maxBytes = settings.limits.valueBytes * REPLY_OVERHEAD;
  const terms = { timeoutMs, maxBytes, signal, heard, onPiece: watcher?.add, queue: queueOf(provider.name) };
  const result = await callModel(target, wording, terms).catch((error) =>
    unsent('INVALID_REQUEST', `The provider ${provider.name} could not be set up: ${error}`),
  );
  // Whatever else is wrong with the answer to a cut prompt, the cut is its cause. Refused content stays refused.
  if (result.failure?.kind === 'CONTENT_FILTER') return result;
  return { ...result, failure: (await windows.overflow(target, wording, result)) ?? result.failure };
}

function notOwnTime<T>(wait: Promise<T>, caller: ModelCaller): Promise<T> {
  return caller.offTheClock?.(wait) ?? wait;
}

/** Asks one model, and again for each feature of the request that its server refuses. Each time is one attempt. */
async function answerOf(
  target: Target,
  { request, caller, attachments }: Question,
  shared: Shared,
  context: RouteContext,
  paced?: RouteCall,
): Promise<ModelTurn> {
  const { model } = target;
  const { settings, quirks } = shared;
  const { recorder } = caller;
  const suspects: Feature[] = [];
  const attached = await context.offTheClock(attachments.for(target));
  for (let after: ModelFailure | undefined = context.after; ; after = undefined) {
    const wording = quirks.word(target, request, attached, suspects);
    const call = {
      model,
      ...recordOf(wording, target, caller.redactor),
      size: await sizeOf(model, wording, settings),
      after,
    };
    if (paced && !(await context.offTheClock(notOwnTime(paced.start(NEAR_TURN_MS, context.signal), caller))))
      throw new Held(NO_TURN, suspects.length > 0);
    const used = await context.offTheClock(
      providerTurn(shared.pacer, target.provider, call.size, context.signal, caller.workflow),
    );
    context.signal.throwIfAborted();
    const attempt = await context.offTheClock(recorder.calling(call, context.signal)).catch(() => {
      throw new ClassifiedError(STOPPED);
    });
    if (attempt === undefined) throw new ClassifiedError(OVER_BUDGET);

    const watcher = caller.watch?.(attempt, model);
    const result = await send(target, wording, shared, context, watcher).finally(watcher?.end);
    const usage = await usageOf(model, wording, result, settings);
    await used(usage);
    const { aborted, reason } = context.signal;
    if (aborted) {
      recorder.called(attempt, reason === ABANDONED ? { usage, abandoned: true } : { usage, failure: STOPPED });
      throw reason;
    }

    const refused =
      result.failure && result.refusal ? refusedFeature(wording, result.failure, result.refusal) : undefined;
    // A server that lacks a feature is not at fault, whatever status it says so with.
    const cause: Failure | undefined =
      result.failure && refused?.isNamed
        ? { kind: 'INVALID_REQUEST', message: result.failure.message }
        : result.failure;
    const isTooFast = cause?.kind === 'RATE_LIMIT' && canResend(cause);
    if (!isTooFast) paced?.passed(cause ? undefined : result.headers);
    const isHeld = isTooFast && paced?.refused(cause.retryAfterMs);
    const counted = cause && isHeld ? { ...cause, countedAgainst: undefined } : cause;
    const failure = counted && attributed(presentable(counted, target, caller), model);
    const { text, calls, native, ignored } = result;
    recorder.called(attempt, { usage, failure, received: receivedOf(result), ...(ignored.length > 0 && { ignored }) });
    if (!failure) {
      quirks.remember(model, suspects);
      return withoutAbsent({ model, text, calls, native });
    }
    if (isHeld) throw new Held(failure, true);
    if (!refused) throw new ClassifiedError(failure);
    suspects.push(refused.feature);
    if (refused.isNamed) quirks.remember(model, [refused.feature]);
  }
}

/** One model of a request's chain, as a route whose calls are on the run's record. */
export function modelRoute(model: string, question: Question, shared: Shared): Route<ModelTurn> {
  const { providers, env } = shared.settings;
  const { provider: providerName, name } = splitModelId(model);
  const provider = providers.get(providerName);
  if (!provider) {
    const message = `There is no provider ${providerName}. Add it to reweave.yaml.`;
    return { model, call: () => Promise.reject(new ClassifiedError({ kind: 'MODEL_UNAVAILABLE', message })) };
  }
  const key = (provider.apiKeyEnv && env[provider.apiKeyEnv]?.trim()) || '';
  const { caller } = question;
  const paced = shared.routes?.call(breakerRef('MODEL', model).id, caller.workflow ?? '');
  return {
    model,
    hedgeMs: patienceFor(name, provider).hedgeMs,
    concurrency: provider.concurrency,
    workflow: question.caller.workflow,
    call: (context) =>
      answerOf({ model, provider, name, key, env }, question, shared, context, paced).finally(() => paced?.release()),
    awaitTurn: paced && ((signal) => notOwnTime(paced.wait(signal), caller)),
  };
}
