// `llm` in a function's context.

import type { Failure, FileValue, Json, JsonObject } from '@reweave/engine';
import { count, filledText, json, jsonObject, number, text } from '../../files/fields.ts';
import { Problems } from '../../files/problems.ts';
import { fields, list, record } from '../../files/structure.ts';
import { messageOf } from '../../files/wording.ts';
import type { Message, ModelRequest } from '../../providers/models.ts';
import { defaultChain } from '../../settings/built-in.ts';
import { checkProvider } from '../../settings/resolve-providers.ts';
import { modelId } from '../../settings/settings-file.ts';
import { schemaFault } from '../../values/json-schema.ts';
import { mapJson, plainCopy, toJson, withoutAbsent } from '../../values/json-values.ts';
import { schemaRejection } from '../gate.ts';
import type { Answer, Step } from '../step.ts';
import type { Stop } from '../stop.ts';
import { answerIn, askForStep } from './ask.ts';
import { readFiles, readMessages } from './given.ts';
import { askFor, feedbackNote, paragraphs, quoteRejected } from './prompt.ts';

/** As the fields of an `llm` action, but values: nothing in it is a template. */
export interface LlmRequest {
  prompt: string;
  system?: string;
  /** The fallback chain, as `provider/model`. By default, that of the settings. */
  models?: string[];
  /** A JSON Schema. With it the answer is a value that fits, and otherwise text. */
  schema?: object | boolean;
  maxTokens?: number;
  temperature?: number;
  /** What was said before the prompt. */
  messages?: Message[];
  /** Images and PDFs that the run holds. */
  files?: FileValue[];
  /** By the provider's name. */
  options?: Record<string, JsonObject>;
}

/** It rejects with an error whose `kind` is that of the failure. */
export interface Llm {
  (request: LlmRequest & { schema?: undefined }): Promise<string>;
  <Value = Json>(request: LlmRequest): Promise<Value>;
}

/** How often a model is asked for an answer that fits the schema. */
const MOST_ASKS = 3;
const ENDED: Failure = { kind: 'ACTION_FAILED', message: 'llm was called after its step had ended.' };

const requestShape = fields({
  prompt: filledText,
  system: text.optional(),
  models: list(modelId).optional(),
  schema: json.optional(),
  maxTokens: count.optional(),
  temperature: number({ minimum: 0, maximum: 2 }).optional(),
  messages: json.optional(),
  files: json.optional(),
  options: record(jsonObject).optional(),
});

function readRequest(given: unknown, { services: { settings }, redactor }: Step): ModelRequest {
  const problems = new Problems({ name: 'llm' });
  // A function holds the true values of secrets, which no model is sent.
  const masked = mapJson(toJson(given ?? null, 'The request', settings.limits), (scalar) =>
    typeof scalar === 'string' ? redactor.promptText(scalar) : scalar,
  );
  const read = problems.parse(requestShape, masked);
  if (!read) throw problems.toError();
  const models = read.models?.length ? read.models : defaultChain(settings);
  if (models.length === 0) problems.add([], 'There is no model to ask. Name models, or set fallback in reweave.yaml.');
  for (const model of models) checkProvider(model, ['models'], settings.providers, problems);
  for (const name of Object.keys(read.options ?? {}))
    checkProvider(`${name}/`, ['options', name], settings.providers, problems);
  const fault = read.schema === undefined ? undefined : schemaFault(read.schema);
  if (fault) problems.add(['schema'], `This is no JSON Schema: ${fault}`);
  if (problems.any) throw problems.toError();
  return { ...read, models, messages: readMessages(read.messages ?? null), files: readFiles(read.files ?? null) };
}

function judge(reply: string, step: Step): { output?: unknown; failure?: Failure } {
  const answer = answerIn(reply, step);
  if ('failure' in answer) return answer;
  const { output, unreadable } = answer;
  const failure: Failure | undefined = unreadable
    ? { kind: 'INVALID_OUTPUT', message: unreadable }
    : schemaRejection(step.schema, output as Json);
  return { output, failure };
}

/** Asking again here spares the function another run, and whatever else that would repeat. */
async function answerTo(given: unknown, own: Step, signal: AbortSignal): Promise<Answer> {
  const request = readRequest(given, own);
  const step: Step = { ...own, schema: request.schema, narrow: undefined };
  let correction = '';
  for (let asks = 1; ; asks += 1) {
    const prompt = paragraphs(request.prompt, correction, askFor(step.schema));
    const reply = await askForStep({ ...request, prompt }, step, signal, (said) => judge(said, step).failure);
    if ('failure' in reply) return reply;
    const { output, failure } = judge(reply.text, step);
    if (!failure) return { output };
    if (failure.kind !== 'INVALID_OUTPUT' || asks === MOST_ASKS) return { failure };
    correction = paragraphs(quoteRejected(output), feedbackNote(failure.message));
  }
}

/** A model's breaker is not the node's own, so for the node the models are only unavailable for now. */
function asNodeFailure({ kind, message, retryAfterMs, retryable }: Failure): Failure {
  // The next try waits until a person has raised the budget.
  if (kind === 'BUDGET_EXCEEDED') return { kind, message, retryable: true };
  return withoutAbsent({ kind: kind === 'CIRCUIT_OPEN' ? 'OVERLOADED' : kind, message, retryAfterMs, retryable });
}

/** Runs a function that may call `llm`. Calls that it leaves behind are ended, and on record, before this resolves. */
export async function withLlm(step: Step, stop: Stop, run: (llm: Llm) => Promise<Answer>): Promise<Answer> {
  const inFlight = new Map<Promise<Answer>, AbortController>();
  const failures = new Map<string, Failure>();
  let hasEnded = false;

  async function ask(given: unknown): Promise<Answer> {
    if (hasEnded || stop.aborted) return { failure: ENDED };
    const own = new AbortController();
    const asking = answerTo(given, step, AbortSignal.any([stop.signal, own.signal])).catch(
      (error): Answer => ({ failure: { kind: 'INVALID_REQUEST', message: messageOf(error) } }),
    );
    inFlight.set(asking, own);
    return asking.finally(() => inFlight.delete(asking));
  }

  async function llm(given: unknown): Promise<unknown> {
    const answer = await ask(given);
    if (!('failure' in answer)) return plainCopy(answer.output);
    const failure = asNodeFailure(answer.failure);
    failures.set(failure.kind, failure);
    throw Object.assign(new Error(failure.message), { kind: failure.kind });
  }

  const answer = await run(llm as Llm).finally(async () => {
    hasEnded = true;
    for (const own of inFlight.values()) own.abort();
    if (inFlight.size > 0) await Promise.all(inFlight.keys());
  });
  const cause = 'failure' in answer && failures.get(answer.failure.kind);
  // That a model did nothing says nothing of the function, which may have done any part of its work before.
  return cause ? { ...answer, failure: { ...cause, ...answer.failure, didNothing: undefined } } : answer;
}
