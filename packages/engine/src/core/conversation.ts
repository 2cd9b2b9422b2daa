// An agent's conversation, as its children give it. It is stored nowhere else.

import {
  type AgentAction,
  type AgentReply,
  type CallResult,
  type Conversation,
  callIdsOf,
  type PastTurn,
  turnIdOf,
} from '../model/agent.ts';
import type { JsonObject } from '../model/json.ts';
import type { Instance } from './instance.ts';
import { isDormant } from './phase.ts';
import type { RunState } from './state.ts';

export function isAgent({ spec }: Instance): boolean {
  return spec.method.action.type === 'agent';
}

/** The instance, unless it is left from before a correction. */
export function openChild({ nodes }: RunState, id: string): Instance | undefined {
  const node = nodes.get(id);
  return node && !node.removed && !isDormant(node) ? node : undefined;
}

export function turnsOf(state: RunState, agentId: string): Instance[] {
  const turns: Instance[] = [];
  for (;;) {
    const next = openChild(state, turnIdOf(agentId, turns.length + 1));
    if (!next) return turns;
    turns.push(next);
  }
}

export function replyOf(turn: Instance | undefined): AgentReply | undefined {
  return turn?.output as AgentReply | undefined;
}

function resultOf({ phase, output = null, grant }: Instance): CallResult {
  const result = phase.type === 'Skipped' ? { error: phase.error ?? 'It did not run.' } : { output };
  return Object.keys(grant?.edits ?? {}).length > 0 ? { ...result, edits: grant?.edits } : result;
}

/** Nothing if the turn has no reply yet. */
export function pastTurnOf(state: RunState, agentId: string, number: number): PastTurn | undefined {
  const id = turnIdOf(agentId, number);
  const turn = state.nodes.get(id);
  const reply = replyOf(turn);
  if (!reply) return undefined;
  const results = callIdsOf(id, reply).map((callId, index) => {
    const call = state.nodes.get(callId ?? '');
    return call ? resultOf(call) : { error: reply.calls[index]?.refusal ?? 'It did not run.' };
  });
  return { number, remark: turn?.place?.remark, reply, results };
}

/** The turns before this one, or only the `latest` so many. */
export function pastOf(state: RunState, { parent = '', place }: Instance, latest = Infinity): PastTurn[] {
  const before = (place?.turn ?? 1) - 1;
  const count = Math.min(before, latest);
  return Array.from({ length: count }, (_, at) => pastTurnOf(state, parent, before - count + at + 1) ?? []).flat();
}

/** What a turn needs to know of its agent. */
export function conversationOf(state: RunState, agent: Instance, turn: Instance): Conversation {
  const { id, method, schema } = agent.spec;
  return {
    agent: method.action as AgentAction,
    schema,
    turn: turn.place?.turn ?? 1,
    remark: turn.place?.remark,
    serverTools: turn.place?.turn === 1 ? undefined : replyOf(state.nodes.get(turnIdOf(id, 1)))?.serverTools,
    past: pastOf(state, turn, 1),
  };
}

/** What the model gave a tool call. They are stored only in the reply that asked for it. */
export function callArgumentsOf(state: RunState, { parent = '', place }: Instance): JsonObject {
  const reply = replyOf(state.nodes.get(turnIdOf(parent, place?.turn ?? 0)));
  return (reply?.calls[place?.call?.index ?? -1]?.arguments ?? {}) as JsonObject;
}

/** What a call was built on: its turn. And a turn: the one before it, with its calls. */
export function precedentsOf(state: RunState, { parent = '', place }: Instance): string[] {
  if (!place) return [];
  if (place.call) return [turnIdOf(parent, place.turn)];
  const before = turnIdOf(parent, place.turn - 1);
  const reply = replyOf(state.nodes.get(before));
  const calls = reply ? callIdsOf(before, reply) : [];
  return [before, ...calls].filter((id): id is string => id !== undefined && state.nodes.has(id));
}

/** Whether one child of an agent was built on another. */
export function follows({ place: later }: Instance, { place: earlier }: Instance): boolean {
  if (!later || !earlier) return false;
  return later.turn > earlier.turn || (later.turn === earlier.turn && !!later.call && !earlier.call);
}
