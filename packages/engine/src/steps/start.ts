import type { Instance } from '../core/instance.ts';
import { resumeOf, waitOf } from '../core/phase.ts';
import type { Turn } from '../core/turn.ts';
import { type Action, type ActionOf, type FlowAction, isPerformed } from '../model/action.ts';
import { ACTION } from './action.ts';
import { AGENT } from './agent.ts';
import { isApproved } from './approval.ts';
import { ASK } from './ask.ts';
import { enter, skip } from './conditions.ts';
import { EACH } from './each.ts';
import { startCheck } from './gate.ts';
import { GROUP } from './group.ts';
import type { Kind } from './kind.ts';
import { keepsPrior } from './prior.ts';
import { REPEAT } from './repeat.ts';
import { SLEEP } from './sleep.ts';
import { VALUE } from './value.ts';
import { WAIT } from './wait.ts';

const KINDS: { [T in FlowAction['type']]: Kind<ActionOf<T>> } = {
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

function kindOf(action: Action): Kind {
  return (isPerformed(action) ? ACTION : KINDS[action.type]) as Kind;
}

/** Every step starts here, so this is where nothing is let happen twice, whatever path led to it. */
function begin(turn: Turn, node: Instance): void {
  const { action } = node.spec.method;
  if (!node.entered && !enter(turn, node)) return;
  if (!node.spec.dropped && keepsPrior(turn, node)) return;
  const way = turn.rules.clearWay(turn, node);
  if (way === 'undoing') return;
  if (node.spec.dropped) skip(turn, node, 'dropped');
  else if (way === 'blocked') turn.rules.askPerson(turn, node, { type: 'repetition' });
  else if (!turn.rules.splitAhead(turn, node) && isApproved(turn, node))
    (turn.standsIn?.(node.spec.id) ? (ACTION as Kind) : kindOf(action)).begin(turn, node, action);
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
