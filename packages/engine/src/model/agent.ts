// An agent runs as turns, `agent[1]`, and the tool calls that each asks for, `agent[1]/refund`. All are its children.

import type { LlmAction } from './action.ts';
import type { Failure } from './failure.ts';
import { type Json, type JsonObject, stringifyJson } from './json.ts';
import type { ModelTurn, ToolCall, ToolResult, ToolSpec } from './transcript.ts';
import type { NodeSpec, Skill } from './workflow.ts';

/** An `llm` with `tools`. The engine runs its loop. */
export interface AgentAction extends Omit<LlmAction, 'type'> {
  type: 'agent';
  /** As written: a skill's name, `server/tool` or `server/*`. */
  tools: string[];
  maxTurns: number;
}

/** The model is sent at most `chars` of each result of the turns up to `through`. */
export interface Cut {
  through: number;
  chars: number;
}

/** One model call of an agent. The prompt and the tools are its agent's, so that no turn stores them again. */
export interface TurnAction {
  type: 'turn';
  models: string[];
  maxTokens?: number;
  cuts?: Cut[];
}

/** Where a turn or a tool call stands in its agent's conversation. */
export interface AgentPlace {
  /** From 1. */
  turn: number;
  /** What a turn's model is told before it replies, such as why its last answer was rejected. */
  remark?: string;
  call?: {
    /** Among the calls of that turn's reply, from 0. */
    index: number;
    /** A skill's name, or `server/tool`. */
    tool: string;
    /** Equal for the same tool and arguments. */
    digest: string;
    /** An earlier call that failed and may have taken effect, which this one would repeat. */
    repeats?: string;
  };
}

/** A tool under the name that the model knows it by. `tool` is a skill's name, or `server/tool`. */
export type OfferedTool = ToolSpec & { tool: string };

/** It names a `tool` if it is to run, and has a `refusal` for the model if not. */
export type AskedCall = ToolCall & { tool?: string; refusal?: string };

/** The output of a turn. One with no calls is final. */
export interface AgentReply extends ModelTurn {
  calls: AskedCall[];
  /** What a final reply reads as, if not as its `text`. */
  answer?: Json;
  /** Why a final reply is not the JSON that was wanted. */
  unreadable?: string;
  /** A final reply that names a node which it lacks or blames. */
  failure?: Failure;
  /** In the first turn only: the tools that the MCP servers had then. */
  serverTools?: OfferedTool[];
}

/** `edits` are what an approver changed in the call's arguments. */
export type CallResult = ToolResult & { edits?: JsonObject };

/** A finished turn: what its model was told, what it replied, and one result for each call. */
export interface PastTurn {
  number: number;
  remark?: string;
  reply: AgentReply;
  results: CallResult[];
}

/** What a turn's job has of its agent. */
export interface Conversation extends Pick<AgentPlace, 'turn' | 'remark'> {
  agent: AgentAction;
  /** Of the final answer. */
  schema?: Json;
  serverTools?: OfferedTool[];
  /** All of them in the command to perform the turn. Any other job has only the latest. */
  past: PastTurn[];
}

/** The MCP server and tool that an entry of `tools` names. A skill's name has no slash. */
export function serverToolOf(entry: string): { server: string; tool: string } | undefined {
  const slash = entry.indexOf('/');
  return slash < 0 ? undefined : { server: entry.slice(0, slash), tool: entry.slice(slash + 1) };
}

/** A tool as if it were written as a node. */
export function toolSpecOf(skills: Skill[], tool: string): NodeSpec {
  const { description, method, approve } = skills.find(({ name }) => name === tool) ?? {};
  const action = { type: 'mcp', server: '', tool, ...serverToolOf(tool) } as const;
  return { id: tool, description, needs: [], method: method ?? { action }, approve };
}

export function turnIdOf(agentId: string, turn: number): string {
  return `${agentId}[${turn}]`;
}

/** The id of each call of a reply that is to run. The second call of one tool in a turn is `refund~2`. */
export function callIdsOf(turnId: string, { calls }: AgentReply): (string | undefined)[] {
  const counts = new Map<string, number>();
  return calls.map(({ name, tool }) => {
    if (tool === undefined) return undefined;
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return `${turnId}/${name}${count > 1 ? `~${count}` : ''}`;
  });
}

/** An answer that a person gives in the place of a turn's model. */
export function suppliedReply(answer: Json): Json {
  return { model: '', text: typeof answer === 'string' ? answer : stringifyJson(answer), calls: [], answer };
}

/** About what an image takes of a context, in characters of text. */
const FILE_CHARS = 6000;

/** How much of a model's context a result takes, in characters. */
export function sizeOfResult(result: ToolResult): number {
  const value = 'error' in result ? result.error : result.output;
  if (typeof value === 'string') return value.length;
  const text = stringifyJson(value);
  return text.length + FILE_CHARS * (text.split('"$file":').length - 1);
}

/** The most that is sent of each result of this turn. */
export function charLimitOf(cuts: Cut[] | undefined, turn: number): number {
  return Math.min(...(cuts ?? []).map(({ through, chars }) => (turn <= through ? chars : Infinity)));
}
