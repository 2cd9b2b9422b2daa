import type { Json, JsonObject } from '@reweave/engine';
import { type CallRecorder, inputOf, type ModelReply, type ModelRequest } from '../../providers/models.ts';
import { wantsText } from '../../values/json-schema.ts';
import { Deadline, reportedFailure } from '../failures.ts';
import type { Stage } from '../stage.ts';
import type { Answer, Prepared, Step } from '../step.ts';
import { readReply } from './read-reply.ts';

/** One walk of a chain. What is recorded of it, and what comes back, holds no secret. */
export async function ask(
  request: ModelRequest,
  { assignment, services, redactor }: Stage,
  signal: AbortSignal,
): Promise<ModelReply> {
  const shown = (record?: JsonObject): JsonObject | undefined => redactor.masked(record);
  const recorder: CallRecorder = {
    calling: (call, wanted) =>
      assignment.recorder.calling({ ...call, prompt: redactor.text(call.prompt), sent: shown(call.sent) }, wanted),
    called: (attempt, result) => assignment.recorder.called(attempt, { ...result, received: shown(result.received) }),
  };
  const reply = await services.models.ask(request, { signal, recorder, redactor });
  if (!('failure' in reply) || !(signal.reason instanceof Deadline)) return reply;
  return { failure: { kind: 'TIMEOUT', message: `${signal.reason.message}.` } };
}

/** Structured output would keep a model from the `failure` that its prompt offers it in place of an answer. */
function schemaToEnforce(request: ModelRequest, { schema }: Step): Json | undefined {
  return wantsText(schema) || /\bblockedOn\b|\bblame["'`]?\s*:/.test(inputOf(request)) ? undefined : schema;
}

/** A model call as an action. */
export function prepareRequest(request: ModelRequest, step: Step): Prepared {
  const { models, prompt, system } = request;
  return {
    describe: () => ({ llm: { models, ...(system && { system }), prompt } }),
    async start(signal): Promise<Answer> {
      const reply = await ask(
        { ...request, schema: schemaToEnforce(request, step), models: step.narrow?.(models) ?? models },
        step,
        signal,
      );
      if ('failure' in reply) return { failure: reportedFailure(reply.failure, undefined) };
      const answer = readReply(reply.text, step.schema);
      // The parser's complaint quotes a few characters of the reply, too few to be known for a secret afterwards.
      return 'unreadable' in answer
        ? { ...readReply(step.redactor.text(reply.text), step.schema), output: answer.output }
        : answer;
    },
  };
}
