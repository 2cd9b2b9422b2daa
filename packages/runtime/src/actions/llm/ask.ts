import type { Failure, Json, JsonObject } from '@reweave/engine';
import type { CallRecorder, ModelCaller, ModelReply, ModelRequest } from '../../providers/models.ts';
import { wantsText } from '../../values/json-schema.ts';
import { withoutAbsent } from '../../values/json-values.ts';
import { Deadline, presentable, reportedFailure } from '../failures.ts';
import type { Stage } from '../stage.ts';
import type { Answer, Prepared, Step } from '../step.ts';
import { readReply } from './read-reply.ts';

interface Asking {
  /** The node whose text this is, for those who follow it. */
  nodeId?: string;
  /** What is wrong with an answer, for the record of its attempt. */
  vet?(text: string): Failure | undefined;
}

/** One walk of a chain. What is recorded of it, and what comes back, holds no secret. */
export async function ask(
  request: ModelRequest,
  { assignment, services, redactor, offTheClock }: Stage & Pick<Step, 'offTheClock'>,
  signal: AbortSignal,
  { nodeId, vet }: Asking = {},
): Promise<ModelReply> {
  const { runId } = assignment;
  const shown = (record?: JsonObject): JsonObject | undefined => redactor.masked(record);
  const recorder: CallRecorder = {
    calling: (call, wanted) =>
      assignment.recorder.calling({ ...call, prompt: redactor.text(call.prompt), sent: shown(call.sent) }, wanted),
    called(attempt, { received, ...result }) {
      const rejection = !result.failure && typeof received?.text === 'string' && vet?.(received.text);
      if (rejection) result.failure = presentable(rejection, redactor);
      assignment.recorder.called(attempt, {
        ...result,
        received: shown(received),
        ignored: result.ignored?.map((sentence) => redactor.text(sentence)),
      });
    },
  };
  const files: ModelCaller['files'] = {
    held: (claim) => services.files.held(runId, claim),
    read: (file) => services.files.read(runId, file),
  };
  const watch: ModelCaller['watch'] = (attempt, model) =>
    nodeId === undefined ? undefined : services.texts?.open({ runId, nodeId, attempt, model }, redactor);
  const workflow = assignment.workflow.name;
  const reply = await services.models.ask(request, { signal, recorder, redactor, files, watch, workflow, offTheClock });
  if (!('failure' in reply) || !(signal.reason instanceof Deadline)) return reply;
  return { failure: { kind: 'TIMEOUT', message: `${signal.reason.message}.` } };
}

/** Structured output would keep a model from the `failure` that its prompt offers it in place of an answer. */
function schemaToEnforce({ system = '', prompt }: ModelRequest, { schema }: Step): Json | undefined {
  return wantsText(schema) || /\bblockedOn\b|\bblame["'`]?\s*:/.test(system + prompt) ? undefined : schema;
}

/** Asks for the step's own answer: under its schema, and of the models that it may use. */
export async function askForStep(
  request: ModelRequest,
  step: Step,
  signal: AbortSignal,
  vet?: Asking['vet'],
): Promise<ModelReply> {
  const models = step.narrow?.(request.models) ?? request.models;
  const nodeId = step.purpose === 'action' ? step.job.node.id : undefined;
  const reply = await ask({ ...request, schema: schemaToEnforce(request, step), models }, step, signal, {
    nodeId,
    vet,
  });
  return 'failure' in reply ? { failure: reportedFailure(reply.failure, undefined) } : reply;
}

/** A model's last words as the step's answer. */
export function answerIn(text: string, { schema, redactor }: Pick<Step, 'schema' | 'redactor'>): Answer {
  const answer = readReply(text, schema);
  // The parser's complaint quotes a few characters of the reply, too few to be known for a secret afterwards.
  return 'unreadable' in answer ? { ...readReply(redactor.text(text), schema), output: answer.output } : answer;
}

export function describeRequest({ models, system, messages, prompt, files, options }: ModelRequest): JsonObject {
  return {
    llm: withoutAbsent({ models, system: system || undefined, messages, prompt, files, options }) as JsonObject,
  };
}

/** A model call as an action. */
export function prepareRequest(request: ModelRequest, step: Step): Prepared {
  return {
    describe: () => describeRequest(request),
    async start({ signal }): Promise<Answer> {
      const reply = await askForStep(request, step, signal);
      return 'failure' in reply ? reply : answerIn(reply.text, step);
    },
  };
}
