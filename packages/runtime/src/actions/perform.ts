import {
  type CommandOf,
  type Failure,
  type Json,
  type JsonObject,
  modelsOf,
  type Outcome,
  stringifyJson,
} from '@reweave/engine';
import { messageOf } from '../files/wording.ts';
import { bytesOf, jsonParts } from '../values/large-json.ts';
import { knownLarge, makeLazy } from '../values/large-value.ts';
import { MASK } from '../values/references.ts';
import { refusalOfArguments } from '../workflows/skill-input.ts';
import { withinLimit } from './approval.ts';
import { carryOut, prepare } from './carry-out.ts';
import { codeMark } from './code-stamp.ts';
import { lengthOf } from './cut.ts';
import { cannotStart, interrupted, overLimit, presentable, unbuildable } from './failures.ts';
import { readScores, schemaRejection } from './gate.ts';
import { ownHostOf } from './own-host.ts';
import { HANDOVER } from './performer.ts';
import { actionStep, admit, admitScores, type Stage } from './stage.ts';
import type { Answer, Prepared, Step } from './step.ts';
import { withSnapshot } from './work-tree.ts';

/** Of what an attempt sent, and of an output that it gave. */
const RECORDED_BYTES = 2 ** 20;
const ON_RECORD = ['input', 'needs', 'parts', 'previous'];

export async function perform(command: CommandOf<'perform'>, stage: Stage): Promise<Outcome> {
  const { job, deadlineAt, skipModels, failover } = command;
  const { node } = job;
  const { action } = node.method;
  let step: Step;
  let prepared: Prepared;
  let code: string | undefined;
  try {
    step = actionStep(stage, job);
    step.deadlineAt = deadlineAt;
    step.narrow = (models) => models.filter((model) => !skipModels.includes(model)).slice(0, failover ? undefined : 1);
    const refusal = refusalOfArguments(node, step.context.with);
    if (refusal) return { type: 'failure', failure: presentable(refusal, stage.redactor) };
    prepared = prepare(action, step);
    code = codeMark(action, step.directory, true);
    recordSent(prepared, step);
  } catch (error) {
    return { type: 'failure', failure: presentable(unbuildable(error), stage.redactor) };
  }
  // A dry run carries out no step that has a snapshot, so it saves none.
  const snapshot = stage.assignment.interceptor ? undefined : node.method.snapshot;
  const answer = await (snapshot === undefined ? carryOut(prepared, step) : carryOutInTree(snapshot, prepared, step));
  if ('failure' in answer && stage.assignment.stop.reason === HANDOVER) return { type: 'handedOver' };
  const outcome = outcomeOf(answer, step);
  if (code && outcome.type === 'output') outcome.code = code;
  return outcome.type === 'output' && step.masked && stringifyJson(prepared.describe()).includes(MASK)
    ? { ...outcome, masked: true }
    : outcome;
}

function recordOf(part: JsonObject, { redactor }: Step): JsonObject {
  if (knownLarge(part.output)) makeLazy(part, 'output');
  return withinLimit(redactor.masked(part), RECORDED_BYTES);
}

/** Less the run's input and the outputs of its needs, which are on record already. A model's calls record themselves. */
function recordSent(prepared: Prepared, step: Step): void {
  const { assignment, context, job } = step;
  if (modelsOf(job.node.method.action).length > 0) return;
  const described = prepared.describe();
  const action: JsonObject = {};
  for (const key in described) if (!ON_RECORD.includes(key)) action[key] = described[key] as Json;
  action.with = context.with;
  assignment.recordExchange?.({ sent: recordOf(action, step) });
}

async function carryOutInTree(directory: string, prepared: Prepared, step: Step): Promise<Answer> {
  const { signal } = step.assignment.stop;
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
    return presentable({ ...failure, splitSize, ownHost: ownHostOf(step) }, step.redactor);
  };
  if ('failure' in answer && answer.heldBy) {
    const { route, wasSent } = answer.heldBy;
    return { type: 'held', route, failure: wasSent ? finish(answer.failure) : undefined };
  }
  if ('failure' in answer) return { type: 'failure', failure: finish(answer.failure), reads: answer.reads };
  try {
    const { plain, output } = admit(answer.output, step);
    const scored = answer.scores === undefined ? undefined : readScores(admitScores(answer.scores, step));
    const unreadable: Failure | undefined = answer.unreadable
      ? { kind: 'INVALID_OUTPUT', message: answer.unreadable }
      : undefined;
    const rejection = unreadable ?? schemaRejection(step.schema, plain) ?? scored?.rejection;
    const outcome: Outcome = { type: 'output', output, bytes: bytesOf(jsonParts(output, 0)) };
    if (answer.reads) outcome.reads = answer.reads;
    const { type } = step.job.node.method.action;
    if (type === 'call' || type === 'worker')
      step.assignment.recordExchange?.({ received: recordOf({ output: plain }, step) });
    if (scored?.scores) outcome.scores = scored.scores;
    if (rejection) outcome.rejection = finish(rejection);
    return outcome;
  } catch (error) {
    return { type: 'failure', failure: finish(overLimit(error)) };
  }
}
