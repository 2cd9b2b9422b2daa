// An agent's loop. Each time its children have settled it opens the calls of the last reply, opens the next turn, or
// takes the final reply through its gate. Another try of the agent goes on with the same conversation.

import { openChild, pastTurnOf, replyOf, turnsOf } from '../core/conversation.ts';
import type { Instance } from '../core/instance.ts';
import type { RunState } from '../core/state.ts';
import type { Turn } from '../core/turn.ts';
import { type AgentAction, type AgentReply, callIdsOf, type TurnAction, turnIdOf } from '../model/agent.ts';
import { isDeepEqual } from '../model/equal.ts';
import { isRejection } from '../model/failure.ts';
import { named } from '../model/words.ts';
import { openChildren, priorNamed } from './children.ts';
import type { StepKind } from './kind.ts';
import { callsFor, digestOfCall } from './tool-calls.ts';
import { produce } from './value.ts';

/** How many turns running may ask for the same and get the same. */
const CIRCLE = 3;

/** A next turn keeps what repairs made of the last, unless the agent itself has been repaired since. */
function turnActionOf({ models, maxTokens }: AgentAction, last: Instance | undefined, isRetry: boolean): TurnAction {
  const before = last?.spec.method.action;
  if (before?.type !== 'turn') return { type: 'turn', models, maxTokens };
  return isRetry ? { ...before, models, maxTokens } : before;
}

/** The remark that this turn had before a correction, or in the run that is being replayed. */
function earlierRemark(state: RunState, agent: Instance, number: number): string | undefined {
  const own = state.nodes.get(turnIdOf(agent.spec.id, number));
  return own?.removed === undefined && own?.place
    ? own.place.remark
    : agent.prior?.children?.[priorNamed(agent, `${number}`) ?? -1]?.remark;
}

/** The calls of the last turns, if each asked for the same and got the same, with no remark between them. */
function circleOf(state: RunState, agent: Instance, turns: Instance[]): string[] | undefined {
  const recent = turns.slice(-CIRCLE);
  if (recent.length < CIRCLE || recent.slice(1).some(({ place }) => place?.remark !== undefined)) return undefined;
  const [first = [], ...rest] = recent.map(({ place }) => {
    const past = pastTurnOf(state, agent.spec.id, place?.turn ?? 0);
    return (past?.reply.calls ?? [])
      .map((call, index) => ({ name: call.name, digest: digestOfCall(call), result: past?.results[index] }))
      .sort((a, b) => (a.digest < b.digest ? -1 : Number(a.digest > b.digest)));
  });
  const isSame = first.length > 0 && rest.every((calls) => isDeepEqual(calls, first));
  return isSame ? [...new Set(first.map(({ name }) => name))] : undefined;
}

function stall(turn: Turn, agent: Instance, message: string): void {
  turn.rules.failed(turn, agent, {
    failure: { kind: 'ACTION_FAILED', message, retryable: false, didNothing: true, atMax: true },
  });
}

function openTurn(turn: Turn, agent: Instance, action: AgentAction, turns: Instance[], remark?: string): void {
  const { id } = agent.spec;
  const number = turns.length + 1;
  const prior = priorNamed(agent, `${number}`);
  const isRetry = agent.phase.type !== 'Waiting';
  // The run that is being replayed may have been allowed more.
  if (turns.length < action.maxTurns + (agent.extraRounds ?? 0) || prior !== undefined) {
    const place = { turn: number, remark };
    openChildren(turn, agent, {
      children: [{ id: turnIdOf(id, number), place, action: turnActionOf(action, turns.at(-1), isRetry), prior }],
    });
  } else if (isRetry && agent.forced) {
    turn.emit('NodeDeferred', { nodeId: id, extraRounds: turns.length - (agent.extraRounds ?? 0) });
  } else {
    stall(turn, agent, `It has no accepted answer after ${turns.length} turns, which is all that \`maxTurns\` allows.`);
  }
}

/** Opens those calls of the turn that are not open yet, and says whether there were any. */
function opensCalls(turn: Turn, agent: Instance, last: Instance, reply: AgentReply): boolean {
  const ids = callIdsOf(last.spec.id, reply);
  if (ids.every((id) => id === undefined || openChild(turn.state, id))) return false;
  openChildren(turn, agent, { children: callsFor(turn.state, agent, last, reply) });
  return true;
}

function answer(turn: Turn, agent: Instance, { text, answer: value = text, unreadable, failure }: AgentReply): void {
  produce(turn, agent, failure ? { failure } : { value }, unreadable);
}

/** What the model is told of the failure that ended the agent's last try. */
export function remarkOn({ climb, feedback }: Instance, isFinal: boolean): string | undefined {
  const failure = climb?.failure;
  if (failure && isRejection(failure))
    return `Your answer was rejected for this reason. Put it right.\n<feedback>\n${feedback ?? failure.message}\n</feedback>`;
  return isFinal ? 'Read the task again, as it may now have what you lacked, and answer it.' : undefined;
}

export const AGENT: StepKind<AgentAction> = {
  begin(turn, agent, action) {
    const turns = turnsOf(turn.state, agent.spec.id);
    const last = turns.at(-1);
    const reply = replyOf(last);
    if (last && reply && opensCalls(turn, agent, last, reply)) return;
    const circle = circleOf(turn.state, agent, turns);
    const remark = circle
      ? `Calling ${named(circle)} that way keeps giving the same result. Try something else, or give your answer.`
      : reply && remarkOn(agent, reply.calls.length === 0);
    openTurn(turn, agent, action, turns, remark);
  },

  childrenSettled(turn, agent, action) {
    const { state } = turn;
    const turns = turnsOf(state, agent.spec.id);
    const last = turns.at(-1) as Instance;
    const reply = replyOf(last) as AgentReply;
    if (opensCalls(turn, agent, last, reply)) return;
    // A reply that was kept is followed by what followed it before, so an answer that was rejected stays so.
    const remark = last.kept ? earlierRemark(state, agent, turns.length + 1) : undefined;
    const circle = last.kept ? undefined : circleOf(state, agent, turns);
    if (circle)
      stall(turn, agent, `It called ${named(circle)} the same way ${CIRCLE} times running, with the same result.`);
    else if (reply.calls.length > 0 || remark !== undefined) openTurn(turn, agent, action, turns, remark);
    else answer(turn, agent, reply);
  },
};
