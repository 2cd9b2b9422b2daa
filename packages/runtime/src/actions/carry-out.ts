import { type Action, type ActionOf, isPerformed, type PerformedAction } from '@reweave/engine';
import { messageOf } from '../files/wording.ts';
import { prepareTurn } from './agent/turn.ts';
import { prepareCall } from './call.ts';
import { startDeadline } from './deadline.ts';
import { interrupted, unbuildable } from './failures.ts';
import { prepareFile } from './file.ts';
import { describeFlow } from './flow.ts';
import { prepareHttp } from './http.ts';
import { intercept } from './intercept.ts';
import { prepareJoin } from './join.ts';
import { prepareJoint } from './joint.ts';
import { prepareLlm } from './llm.ts';
import { prepareMcp } from './mcp.ts';
import { prepareNamed } from './named.ts';
import { preparePick } from './pick.ts';
import { prepareRun } from './run.ts';
import type { Answer, Prepared, Step } from './step.ts';
import { prepareWorker } from './worker.ts';

const PREPARERS: { [Type in PerformedAction['type']]: (action: ActionOf<Type>, step: Step) => Prepared } = {
  llm: prepareLlm,
  turn: prepareTurn,
  run: prepareRun,
  http: prepareHttp,
  file: prepareFile,
  call: prepareCall,
  worker: prepareWorker,
  mcp: prepareMcp,
  named: prepareNamed,
  join: prepareJoin,
  joint: prepareJoint,
  pick: preparePick,
};

/** Renders the action, and throws if that cannot be done. */
export function prepare(action: Action, step: Step): Prepared {
  if (isPerformed(action)) return (PREPARERS[action.type] as (action: Action, step: Step) => Prepared)(action, step);
  const refuse = (): never => {
    throw new Error(`A ${action.type} step is the engine's to carry out.`);
  };
  // A dry run may answer for any step.
  return step.assignment.interceptor ? { describe: () => describeFlow(action, step), start: refuse } : refuse();
}

/** Starts it within the node's deadline. It never rejects. */
export async function carryOut(prepared: Prepared, step: Step): Promise<Answer> {
  const {
    job: { node },
    assignment,
    deadlineAt,
  } = step;
  const { interceptor } = assignment;
  const { aborted } = assignment.stop;
  if (aborted && !prepared.outlivesProcess) return { failure: interrupted(assignment.stop, false) };
  const timeoutMs = node.timeoutMs ?? node.method.timeoutMs;
  const deadline =
    timeoutMs === undefined || aborted
      ? undefined
      : startDeadline(timeoutMs, deadlineAt === undefined ? timeoutMs : deadlineAt - Date.now(), assignment.stop);
  if (deadline) step.offTheClock = deadline.offTheClock;
  try {
    const stop = deadline?.stop ?? assignment.stop;
    return (interceptor && (await intercept(interceptor, prepared, step))) ?? (await prepared.start(stop));
  } catch (error) {
    return { failure: { kind: 'OUTCOME_UNKNOWN', message: `The step broke off: ${messageOf(error)}` } };
  } finally {
    deadline?.clear();
  }
}

/** Prepares an action and carries it out. It never rejects. */
export async function attempt(action: Action, open: () => Step): Promise<Answer> {
  try {
    const step = open();
    return await carryOut(prepare(action, step), step);
  } catch (error) {
    return { failure: unbuildable(error) };
  }
}
