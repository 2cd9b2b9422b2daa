import { copyValue, type Job, type Json, type JsonObject, shallowCopy } from '@reweave/engine';
import { toJson } from '../values/json-values.ts';
import { lazyAt, makeLazy } from '../values/large-value.ts';
import { isPlainLazy, shown } from '../values/references.ts';
import { isScores } from '../values/scores.ts';
import { revealConversation } from './agent/transcript.ts';
import { contextOf, fileOf, scopeOf } from './context.ts';
import { jointSchema } from './joint.ts';
import { asksModel, forCode, forPrompt, forShow } from './reveal.ts';
import type { Context, Purpose, Step } from './step.ts';

/** What all the steps of one assignment share. */
export type Stage = Pick<Step, 'assignment' | 'services' | 'redactor'>;

/**
 * Takes the job and `over.output` in their stored form, and gives a step that holds their true values, with `with`
 * rendered. It throws if either cannot be done.
 */
export function openStep(stage: Stage, stored: Job, purpose: Purpose, over: Partial<Context> = {}): Step {
  const { assignment, services, redactor } = stage;
  let masked = false;
  const reveal: (value: Json) => Json = asksModel(stored, purpose)
    ? (value) => {
        const prompted = forPrompt(value, stage);
        masked ||= prompted.masked;
        return prompted.value;
      }
    : (value) => (stored.shownOnly ? forShow : forCode)(value, stage);
  const job = revealJob(stored, reveal);
  const given: Partial<Context> = { input: null, ...over };
  copyValue(stored.input === undefined ? assignment : stored, 'input', given);
  revealField(given as JsonObject, 'input', reveal);
  if (over.output !== undefined) given.output = reveal(over.output);
  const context = contextOf(job, purpose, assignment, services.settings, given);
  return {
    purpose,
    job,
    assignment,
    services,
    redactor,
    context,
    masked,
    directory: fileOf(assignment, job).directory,
    scope: scopeOf(context, assignment, services.settings, job),
    received: (reply) => assignment.recordExchange?.({ received: redactor.masked(reply) }),
  };
}

/** The step of a job's own action. */
export function actionStep(stage: Stage, job: Job, over?: Partial<Context>): Step {
  const { action } = job.node.method;
  const step = openStep(stage, job, 'action', over);
  step.schema = job.node.schema ?? (action.type === 'joint' ? jointSchema(action) : undefined);
  return step;
}

/** A lazy field stays lazy, and is read only if it holds a secret. */
function revealField(holder: JsonObject, key: string, reveal: (value: Json) => Json): void {
  if (isPlainLazy(holder, key)) return;
  const wasLazy = lazyAt(holder, key);
  holder[key] = reveal(holder[key] as Json);
  if (wasLazy) makeLazy(holder, key);
}

function revealJob(job: Job, reveal: (value: Json) => Json): Job {
  const needs = shallowCopy(job.needs);
  for (const name in needs) revealField(needs, name, reveal);
  // It is only ever quoted back to a model.
  const rejected = shown(job.rejected);
  const [item, previous] = [job.item, job.previous].map((value) => (value === undefined ? value : reveal(value)));
  const [edits, given] = [job.edits, job.arguments].map((value) => value && (reveal(value) as JsonObject));
  const conversation = job.conversation && revealConversation(job.conversation, reveal);
  return {
    ...job,
    needs,
    item,
    previous,
    edits,
    arguments: given,
    conversation,
    parts: job.parts?.map((part) => reveal(part)),
    rejected,
  };
}

/** An output as JSON keeps it, and its stored form. It throws if that is past a limit. */
export function admit(
  given: unknown,
  { services, redactor }: Omit<Stage, 'assignment'>,
): { plain: Json; output: Json } {
  const plain = toJson(given, 'The output', services.settings.limits);
  return { plain, output: redactor.json(plain) };
}

/** Scores stay numbers. Anything else is masked, as it will be quoted in a complaint. */
export function admitScores(given: unknown, { services, redactor }: Omit<Stage, 'assignment'>): Json {
  const scores = toJson(given, 'The output', services.settings.limits);
  if (!isScores(scores)) return redactor.masked(scores);
  return Object.fromEntries(Object.entries(scores).map(([name, score]) => [redactor.promptText(name), score]));
}
