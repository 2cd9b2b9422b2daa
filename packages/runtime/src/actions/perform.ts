import type { CommandOf, Failure, Outcome } from '@reweave/engine';
import { messageOf } from '../files/wording.ts';
import { withSnapshot } from '../recovery/git-snapshot.ts';
import { approvalOf } from './approval.ts';
import { carryOut, prepare } from './carry-out.ts';
import { lengthOf } from './cut.ts';
import { cannotStart, interrupted, overLimit, presentable, unbuildable } from './failures.ts';
import { readScores, schemaRejection } from './gate.ts';
import { jointSchema } from './joint.ts';
import { HANDOVER } from './performer.ts';
import { admit, openStep, type Stage } from './stage.ts';
import type { Answer, Context, Prepared, Step } from './step.ts';

export async function perform(command: CommandOf<'perform'>, stage: Stage): Promise<Outcome> {
  const { node } = command.job;
  const { action } = node.method;
  let step: Step;
  let prepared: Prepared;
  try {
    step = actionStep(command, stage);
    prepared = prepare(action, step);
    const approval = node.approve ? approvalOf(action, (masks) => actionStep(command, stage, masks)) : undefined;
    if (approval && approval.digest !== command.approved)
      return { type: 'unapproved', action: approval.shown(), digest: approval.digest };
  } catch (error) {
    return { type: 'failure', failure: presentable(unbuildable(error), stage.redactor) };
  }
  const { snapshot } = node.method;
  const answer = await (snapshot === undefined ? carryOut(prepared, step) : carryOutInTree(snapshot, prepared, step));
  if ('failure' in answer && stage.assignment.signal.reason === HANDOVER) return { type: 'handedOver' };
  return outcomeOf(answer, step);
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
  if ('failure' in answer) return { type: 'failure', failure: finish(answer.failure) };
  try {
    const { output, redacted } = admit(answer.output, step);
    const scored = answer.scores === undefined ? undefined : readScores(admit(answer.scores, step).output);
    const unreadable: Failure | undefined = answer.unreadable
      ? { kind: 'INVALID_OUTPUT', message: answer.unreadable }
      : undefined;
    const rejection = unreadable ?? schemaRejection(step.schema, output) ?? scored?.rejection;
    const outcome: Outcome = { type: 'output', output };
    if (redacted || answer.redacted) outcome.redacted = true;
    if (answer.readInput) outcome.readInput = true;
    if (scored?.scores) outcome.scores = scored.scores;
    if (rejection) outcome.rejection = finish(rejection);
    return outcome;
  } catch (error) {
    return { type: 'failure', failure: finish(overLimit(error)) };
  }
}
