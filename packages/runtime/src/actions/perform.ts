import { type CommandOf, type Failure, modelsOf, type Outcome, stringifyJson } from '@reweave/engine';
import { messageOf } from '../files/wording.ts';
import { withSnapshot } from '../recovery/git-snapshot.ts';
import { MASK, revealed } from '../values/references.ts';
import { approvalOf, withinLimit, workDigestOf } from './approval.ts';
import { carryOut, prepare } from './carry-out.ts';
import { lengthOf } from './cut.ts';
import { cannotStart, interrupted, overLimit, presentable, unbuildable } from './failures.ts';
import { readScores, schemaRejection } from './gate.ts';
import { jointSchema } from './joint.ts';
import { HANDOVER } from './performer.ts';
import { admit, admitScores, openStep, type Stage } from './stage.ts';
import type { Answer, Context, Prepared, Step } from './step.ts';

/** Of what an attempt sent, and of an output that it gave. */
const RECORDED_BYTES = 2 ** 20;

export async function perform(command: CommandOf<'perform'>, stage: Stage): Promise<Outcome> {
  const { node } = command.job;
  const { action } = node.method;
  let step: Step;
  let prepared: Prepared;
  try {
    const withheld = command.compare ? compare(command, stage) : unapproved(command, stage);
    if (withheld) return withheld;
    step = actionStep(command, stage);
    prepared = prepare(action, step);
    recordSent(prepared, step);
  } catch (error) {
    return { type: 'failure', failure: presentable(unbuildable(error), stage.redactor) };
  }
  const { snapshot } = node.method;
  const answer = await (snapshot === undefined ? carryOut(prepared, step) : carryOutInTree(snapshot, prepared, step));
  if ('failure' in answer && stage.assignment.signal.reason === HANDOVER) return { type: 'handedOver' };
  const outcome = outcomeOf(answer, step);
  return outcome.type === 'output' && step.masked && stringifyJson(prepared.describe()).includes(MASK)
    ? { ...outcome, masked: true }
    : outcome;
}

function compare(command: CommandOf<'perform'>, stage: Stage): Outcome {
  const { job, compare: { reads, output } = {} } = command;
  // Both sides of a comparison are rendered at this one time.
  const open = (masks: Partial<Context>): Step => actionStep({ ...command, job: { ...job, now: 0 } }, stage, masks);
  const misfit =
    output === undefined ? undefined : schemaRejection(job.node.schema, revealed(output, stage.services.settings));
  const rejection = misfit && presentable(misfit, stage.redactor);
  return { type: 'compared', digest: workDigestOf(job.node.method.action, open, reads), rejection };
}

function unapproved(command: CommandOf<'perform'>, stage: Stage): Outcome | undefined {
  if (!command.approval) return undefined;
  const { digest, code, shown } = approvalOf(command.job.node.method.action, (masks) =>
    actionStep(command, stage, masks),
  );
  if (digest === command.approval.digest && code === command.approval.code) return undefined;
  return { type: 'unapproved', action: shown(), digest, code };
}

/** Less the run's input and the outputs of its needs, which are on record already. A model's calls record themselves. */
function recordSent(prepared: Prepared, { assignment, context, redactor, job }: Step): void {
  if (modelsOf(job.node.method.action).length > 0) return;
  const { input, needs, parts, ...action } = prepared.describe();
  assignment.recordExchange?.({
    sent: withinLimit(redactor.masked({ ...action, with: context.with }), RECORDED_BYTES),
  });
}

function actionStep({ job, skipModels, failover }: CommandOf<'perform'>, stage: Stage, over?: Partial<Context>): Step {
  const step = openStep(stage, job, 'action', over);
  const { action } = job.node.method;
  step.schema = job.node.schema ?? (action.type === 'joint' ? jointSchema(action) : undefined);
  step.narrow = (models) => models.filter((model) => !skipModels.includes(model)).slice(0, failover ? undefined : 1);
  return step;
}

async function carryOutInTree(directory: string, prepared: Prepared, step: Step): Promise<Answer> {
  const { signal } = step.assignment;
  const snapshot = { directory, key: step.context.idempotencyKey, settings: step.services.settings };
  try {
    return await withSnapshot(snapshot, signal, () => carryOut(prepared, step));
  } catch (error) {
    return {
      failure: signal.aborted
        ? interrupted(signal, false)
        : cannotStart(`Cannot save a snapshot of ${directory}: ${messageOf(error)}`),
    };
  }
}

function outcomeOf(answer: Answer, step: Step): Outcome {
  const finish = (failure: Failure): Failure => {
    const { split } = step.job.node;
    const splitSize = split === undefined ? undefined : lengthOf(step.context.with[split]);
    return presentable({ ...failure, splitSize }, step.redactor);
  };
  if ('failure' in answer) return { type: 'failure', failure: finish(answer.failure), reads: answer.reads };
  try {
    const { plain, output } = admit(answer.output, step);
    const scored = answer.scores === undefined ? undefined : readScores(admitScores(answer.scores, step));
    const unreadable: Failure | undefined = answer.unreadable
      ? { kind: 'INVALID_OUTPUT', message: answer.unreadable }
      : undefined;
    const rejection = unreadable ?? schemaRejection(step.schema, plain) ?? scored?.rejection;
    const outcome: Outcome = { type: 'output', output, bytes: Buffer.byteLength(stringifyJson(output)) };
    if (answer.reads) outcome.reads = answer.reads;
    const { type } = step.job.node.method.action;
    if (type === 'call' || type === 'worker')
      step.assignment.recordExchange?.({
        received: withinLimit(step.redactor.masked({ output: plain }), RECORDED_BYTES),
      });
    if (scored?.scores) outcome.scores = scored.scores;
    if (rejection) outcome.rejection = finish(rejection);
    return outcome;
  } catch (error) {
    return { type: 'failure', failure: finish(overLimit(error)) };
  }
}
