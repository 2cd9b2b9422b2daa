import type { Instance } from '../core/instance.ts';
import { jobOf } from '../core/job.ts';
import { resumeOf, waitOf } from '../core/phase.ts';
import type { Turn } from '../core/turn.ts';
import { type Action, type ActionOf, type FlowAction, isPerformed } from '../model/action.ts';
import { ACTION, putBack } from './action.ts';
import { AGENT } from './agent.ts';
import { isApproved } from './approval.ts';
import { ASK } from './ask.ts';
import { enter, skip } from './conditions.ts';
import { EACH } from './each.ts';
import { startCheck } from './gate.ts';
import { GROUP } from './group.ts';
import type { StepKind } from './kind.ts';
import { keepsPrior } from './prior.ts';
import { REPEAT } from './repeat.ts';
import { SLEEP } from './sleep.ts';
import { VALUE } from './value.ts';
import { WAIT } from './wait.ts';

const KINDS: { [T in FlowAction['type']]: StepKind<ActionOf<T>> } = {
  value: VALUE,
  each: EACH,
  repeat: REPEAT,
  group: GROUP,
  workflow: GROUP,
  sleep: SLEEP,
  wait: WAIT,
  ask: ASK,
  agent: AGENT,
};

function kindOf(action: Action): StepKind {
  return (isPerformed(action) ? ACTION : KINDS[action.type]) as StepKind;
}

/** The wait for a rate comes before the start, so that a crash or a cancel in that time leaves no doubt about a side effect. */
function launch(turn: Turn, node: Instance): void {
  const { id: nodeId, method } = node.spec;
  if (turn.isIntercepted?.(nodeId)) (ACTION as StepKind).begin(turn, node, method.action);
  else if (!method.rate) kindOf(method.action).begin(turn, node, method.action);
  else {
    turn.emit('NodePaced', { nodeId });
    turn.order({ type: 'pace', job: jobOf(turn.state, node), rate: method.rate });
  }
}

export function afterPace(turn: Turn, node: Instance): void {
  const { action } = node.spec.method;
  if (turn.draining) putBack(turn, node);
  else kindOf(action).begin(turn, node, action);
}

/** Every step starts here, so this one place keeps a side effect from being repeated, whatever path led to it. */
function begin(turn: Turn, node: Instance): void {
  // The scheduler holds a dropped node to no limit, so one that is brought back waits for a new turn.
  if (turn.rules.takeBackDrop(turn, node)) return;
  if (!node.entered && !enter(turn, node)) return;
  if (!node.spec.dropped && keepsPrior(turn, node)) return;
  const way = turn.rules.clearWay(turn, node);
  if (way === 'undoing') return;
  if (node.spec.dropped) skip(turn, node, 'dropped');
  else if (way === 'blocked') turn.rules.askPerson(turn, node, { type: 'repetition' });
  else if (!turn.rules.splitAhead(turn, node) && isApproved(turn, node)) launch(turn, node);
}

/** Gives an instance its turn. */
export function start(turn: Turn, node: Instance): void {
  const { action } = node.spec.method;
  const resume = resumeOf(node);
  if (waitOf(node)) kindOf(action).childrenSettled?.(turn, node, action);
  else if (resume === 'continue') kindOf(action).goOn?.(turn, node, action);
  else if (resume === 'ladder') turn.rules.repair(turn, node);
  else if (resume === 'gate') startCheck(turn, node);
  else begin(turn, node);
}
