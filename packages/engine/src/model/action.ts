import type { AgentAction, TurnAction } from './agent.ts';
import type { Json, JsonObject } from './json.ts';

export interface LlmAction {
  type: 'llm';
  prompt: string;
  system?: string;
  /** The fallback chain, as `provider/model`. Never empty. */
  models: string[];
  maxTokens?: number;
  temperature?: number;
  /** Gives a list of `{ role, content }`, which goes before the prompt. */
  messages?: Json;
  /** Each gives a file, or a list of files. */
  files?: string[];
  /** By the provider's name. */
  options?: Record<string, JsonObject>;
}

export interface RunAction {
  type: 'run';
  /** A list runs with no shell. A string runs in the shell and holds no template. */
  command: string | string[];
}

export interface HttpAction {
  type: 'http';
  url: string;
  method: string;
  headers?: Record<string, string>;
  body?: Json;
  /** Statuses that count as an answer. With it the output is `{ status, headers, body }`. */
  accept?: number[];
}

export interface FileAction {
  type: 'file';
  path: string;
}

export interface CallAction {
  type: 'call';
  /** Absent for a plain function, which a program that embeds Reweave has. */
  module?: string;
  /** The export, or a plain function's place in its definition. */
  name: string;
  /** A digest of a plain function's text, so that an edit of the function is one of the action. */
  digest?: string;
}

export interface WorkerAction {
  type: 'worker';
  queue: string;
}

/** Calls one tool of an MCP server with `with`. */
export interface McpAction {
  type: 'mcp';
  server: string;
  tool: string;
}

/** An undo that a program which embeds Reweave has registered under this name. */
export interface NamedAction {
  type: 'named';
  name: string;
}

/** An action that a workflow's author can write. Its strings are templates. */
export type AuthoredAction =
  LlmAction | RunAction | HttpAction | FileAction | CallAction | WorkerAction | McpAction | NamedAction;

/**
 * Joins the context's `parts`.
 * - `gather` gives them as a list, for a join further up.
 * - `fields` unites objects that each hold other fields.
 * - `default` concatenates lists. Other results are merged by a prompt if `llm` (the action that was split) is there;
 *   if not, text is concatenated and anything else fails.
 */
export interface JoinAction {
  type: 'join';
  how: 'gather' | 'fields' | 'default';
  llm?: LlmAction;
}

/** One model call that does the work of several LLM nodes that need each other, and answers an object by node id. */
export interface JointAction {
  type: 'joint';
  models: string[];
  tasks: { id: string; llm: LlmAction; with?: JsonObject; schema?: Json }[];
}

/** Gives `needs[from][key]`: one node's share of a joint answer. */
export interface PickAction {
  type: 'pick';
  from: string;
  key: string;
}

/** What the runtime carries out. The last three are made only by repairs. */
export type PerformedAction = AuthoredAction | TurnAction | JoinAction | JointAction | PickAction;

/** What the engine does by itself. Its strings are templates, and the nodes that it runs are its node's `inner`. */
export type FlowAction =
  | { type: 'value'; value: Json }
  /** Runs its one inner node for each element of `items`. */
  | { type: 'each'; items: string | Json[]; concurrency?: number }
  /** Runs its one inner node in rounds, until the condition holds of a round's `output`. */
  | { type: 'repeat'; until: string; max: number; everyMs?: number; collect?: boolean; onMax?: 'ask' | 'keep' }
  /** Runs its inner nodes as a graph. With no `output`, it gives the outputs of those that nothing needs. */
  | { type: 'group'; output?: Json }
  /** Runs one of the workflow's `files` as a group, with `with` as its input. */
  | { type: 'workflow'; name: string }
  /** It has either `forMs` or `until`. */
  | { type: 'sleep'; forMs?: number; until?: string }
  | { type: 'wait'; event: string; key?: string }
  | { type: 'ask'; question: string }
  | AgentAction;

export type Action = PerformedAction | FlowAction;
export type ActionOf<T extends Action['type']> = Extract<Action, { type: T }>;

const FLOW: ReadonlySet<Action['type']> = new Set([
  'value',
  'each',
  'repeat',
  'group',
  'workflow',
  'sleep',
  'wait',
  'ask',
  'agent',
]);

export function isPerformed(action: Action): action is PerformedAction {
  return !FLOW.has(action.type);
}

export function hasChildren({ type }: Action): boolean {
  return type === 'each' || type === 'repeat' || type === 'group' || type === 'workflow' || type === 'agent';
}

/** Whether it has an answer of its own, which may be blamed, or sought in another way. */
export function answersItself(action: Action): boolean {
  return isPerformed(action) || action.type === 'agent';
}

/** The fallback chain that an action may call on. */
export function modelsOf(action: Action): string[] {
  if ('models' in action) return action.models;
  return action.type === 'join' ? (action.llm?.models ?? []) : [];
}
