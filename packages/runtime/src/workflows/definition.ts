// Printed from the workflow's JSON Schema by files/editor-schemas.test.ts. Do not edit.
import type { StepFunction } from './step-function.ts';

export interface WorkflowDefinition<NodeId extends string = string, SkillName extends string = string> {
  /** Default: the file's name. */
  name?: string;
  /** What it is for. */
  description?: string;
  /** What a run is called in lists, searches and notifications. A template over input and vars. */
  title?: string;
  /** Plain values for {{ vars.name }}. They are shown, unlike secrets. The settings' vars win. */
  vars?: Record<string, unknown>;
  /** Of this format. */
  version?: 1;
  /** A JSON Schema that a run's input must fit. */
  input?: unknown;
  /** A template over needs. Default: the outputs of the nodes that nothing needs. */
  output?: unknown;
  /** The schedules and webhooks that start it. */
  triggers?: ReadonlyArray<ScheduleDefinition | WebhookDefinition> | ScheduleDefinition | WebhookDefinition;
  /** How many of its runs may be unfinished at a time. The others wait their turn. */
  limit?: LimitDefinition;
  /** What one run may spend. */
  budget?: BudgetDefinition;
  /** Nodes in flight in one run. Default: 32. */
  concurrency?: number;
  /** suggest: a person approves all but retries and failover. Default: auto. */
  repair?: "auto" | "suggest" | "off";
  /** What becomes of a run whose process died. Default: resume. */
  onCrash?: "resume" | "abort";
  /** What happens when nobody decides. */
  escalation?: EscalationDefinition;
  /** For editors. */
  $schema?: string;
  /** Named actions, by name. */
  skills?: Record<SkillName, SkillDefinition>;
  /** The steps, by id. */
  nodes: Record<NodeId, NodeDefinition<NoInfer<NodeId>, NoInfer<SkillName>>>;
  [extension: `x-${string}`]: unknown;
}

export interface NodeDefinition<NodeId extends string = string, SkillName extends string = string> {
  /** The nodes whose outputs it needs. It is skipped if one with no default was. */
  needs?: NodeId | readonly NodeId[];
  /** Nodes that it waits for, of which at least one must have run. */
  needsAny?: NodeId | readonly NodeId[];
  /** A condition. If it is false, the node is skipped. */
  if?: string;
  /** A list, or a template that gives one. The node runs once an element, with item and index. */
  each?: ReadonlyArray<unknown> | string;
  /** With each: items in flight at a time. */
  concurrency?: number;
  /** Runs the node in rounds, with round and previous, until a condition holds. */
  repeat?: RepeatDefinition;
  /** The skill to use, in place of an action. */
  skill?: SkillName;
  /** Calls a model. With tools, it does so in turns until the model answers. */
  llm?: LlmDefinition;
  /** Runs a process: [program, args…] with no shell, or a script for bash. */
  run?: ReadonlyArray<string> | string;
  /** Sends a request. */
  http?: HttpDefinition;
  /** Reads a file of the project, as a file value. The path is a template. */
  file?: string;
  /** Calls an exported function, as in ./steps.mjs#name. The library also takes a function. */
  call?: string | StepFunction;
  /** Queues a task under this name for an outside worker. */
  worker?: string;
  /** Calls a tool of one of the settings' MCP servers, as in docs/search, with the values of with. */
  mcp?: string;
  /** What it is for. */
  description?: string;
  /** Arguments for the action. Their strings are templates. */
  with?: Record<string, unknown>;
  /** Environment variables for run. Their values are templates. */
  env?: Record<string, string | number | boolean>;
  /** The deadline of one attempt, or of a wait. Default: none. */
  timeout?: string;
  /** The action is safe to repeat. */
  idempotent?: boolean;
  /** The action that takes its side effects back. It also gets output. */
  undo?: UndoDefinition;
  /** The action cannot be taken back, and once done it protects what led to it. */
  pivot?: boolean;
  /** A git work tree to save before the action, and to restore as its undo. */
  snapshot?: string;
  /** Gives this as its output. Its strings are templates. */
  value?: unknown;
  /** A graph inside the node: its steps, by id. */
  nodes?: Record<string, NodeDefinition<string, SkillName>>;
  /** Runs another workflow, by name, inside this run. Its input is with. */
  workflow?: string;
  /** Waits for a duration, or until a time. */
  sleep?: SleepDefinition | string;
  /** Waits for an event, and gives its data. */
  wait?: WaitDefinition;
  /** A question for a person, who answers in a form made from schema. A template. */
  ask?: string;
  /** With nodes: a template over them. Default: the outputs of those that nothing needs. */
  output?: unknown;
  /** How it is tried again. */
  retry?: RetryDefinition;
  /** A JSON Schema that the output must fit. */
  schema?: unknown;
  /** An action that gets output and answers { pass, message?, scores?, topic? }. */
  check?: ActionDefinition;
  /** The lowest passing value of each named score. */
  minScores?: Record<string, number>;
  /** Skills that can do this node's job. */
  alternatives?: SkillName | readonly SkillName[];
  /** The key in with, a list or text, that may be cut up when the node is too big. */
  split?: string;
  /** With split: the most items, rows or characters of one part. More are split before the first try. */
  splitAbove?: number;
  /** The action that joins the parts of a split node. It gets parts. */
  merge?: ActionDefinition;
  /** The node may be dropped, and its consumers then get default. */
  optional?: boolean;
  /** What consumers get if the node is skipped or dropped, or its wait times out. */
  default?: unknown;
  /** A person approves the exact rendered action before it runs. */
  approve?: ApproveDefinition | boolean;
  /** When a repair may re-plan it. Default: tentative. */
  commitment?: "committed" | "tentative" | "exploratory";
}

export interface SkillDefinition {
  /** Calls a model. With tools, it does so in turns until the model answers. */
  llm?: LlmDefinition;
  /** Runs a process: [program, args…] with no shell, or a script for bash. */
  run?: ReadonlyArray<string> | string;
  /** Sends a request. */
  http?: HttpDefinition;
  /** Reads a file of the project, as a file value. The path is a template. */
  file?: string;
  /** Calls an exported function, as in ./steps.mjs#name. The library also takes a function. */
  call?: string | StepFunction;
  /** Queues a task under this name for an outside worker. */
  worker?: string;
  /** Calls a tool of one of the settings' MCP servers, as in docs/search, with the values of with. */
  mcp?: string;
  /** What it is for. */
  description?: string;
  /** Arguments for the action. Their strings are templates. */
  with?: Record<string, unknown>;
  /** Environment variables for run. Their values are templates. */
  env?: Record<string, string | number | boolean>;
  /** The deadline of one attempt, or of a wait. Default: none. */
  timeout?: string;
  /** The action is safe to repeat. */
  idempotent?: boolean;
  /** The action that takes its side effects back. It also gets output. */
  undo?: UndoDefinition;
  /** The action cannot be taken back, and once done it protects what led to it. */
  pivot?: boolean;
  /** A git work tree to save before the action, and to restore as its undo. */
  snapshot?: string;
  /** A JSON Schema of its arguments. A model that has it as a tool sees this, and its description. */
  input?: unknown;
  /** A person approves the exact rendered action before it runs, wherever the skill is used. */
  approve?: ApproveDefinition | boolean;
  /** Its pace, over all runs and processes. */
  rate?: RateDefinition;
  /** What it is a specialist in. A repair looks for the topic of a failure here. */
  topics?: ReadonlyArray<string> | string;
}

export interface ScheduleDefinition {
  /** Cron, with an optional first field for seconds. */
  schedule: string;
  /** Such as Europe/Berlin. Default: UTC. */
  timezone?: string;
  /** The run's input. Its strings are templates over scheduledAt and vars. */
  input?: unknown;
  /** Which times fire after downtime. Default: latest. */
  missed?: "latest" | "all" | "none";
  /** What becomes of a time while its last run is unfinished. Default: skip. */
  overlap?: "skip" | "allow";
  /** Its pause and its history go by this. Default: its kind, with a number from the second of that kind on. */
  name?: string;
  /** Whose runs it starts. Default: default. */
  tenant?: string;
}

export interface EventDefinition {
  /** As in a node's wait.event. */
  name: string;
  /** As in a node's wait.key. */
  key?: string;
}

export interface WebhookDefinition {
  /** How a delivery to /hooks/<tenant>/<workflow> is verified. */
  webhook: "github" | "stripe" | "slack" | "standard" | "token";
  /** The variable that holds the secret. */
  secretEnv: string;
  /** A condition over body, headers and vars. If it is false the delivery is ignored. */
  if?: string;
  /** The run's input, or the event's data. Templates over body, headers and vars. Default: the body. */
  input?: unknown;
  /** Send this event, and start nothing. Its strings are templates. */
  event?: EventDefinition;
  /** Its pause and its history go by this. Default: its kind, with a number from the second of that kind on. */
  name?: string;
  /** Whose runs it starts. Default: default. */
  tenant?: string;
}

export interface LimitDefinition {
  /** Unfinished runs at a time, for each key. */
  runs: number;
  /** A template over input and vars. Default: one key for all runs. */
  key?: string;
}

export interface BudgetDefinition {
  /** US dollars spent on models. */
  usd?: number;
  /** Tokens in and out. */
  tokens?: number;
  /** Time, less what is spent waiting for a person. */
  time?: string;
}

export interface EscalationDefinition {
  /** How long to wait for a person. Default: 24h. */
  timeout?: string;
  /** Fail the run, notify again, or take the node's default. Default: fail. */
  onTimeout?: "fail" | "notify" | "default";
}

export interface RepeatDefinition {
  /** A condition over a round's output. */
  until: string;
  /** The most rounds. */
  max: number;
  /** A pause between rounds. */
  every?: string;
  /** Give the list of all rounds' outputs, in place of the last. */
  collect?: boolean;
  /** At max, ask a person or keep what there is and go on. Default: ask. */
  onMax?: "ask" | "keep";
}

export interface LlmDefinition {
  /** What to ask. A template. */
  prompt: string;
  /** The system prompt. A template. */
  system?: string;
  /** The fallback chain, as provider/model. Default: the settings' fallback. */
  models?: ReadonlyArray<string> | string;
  /** The longest reply. */
  maxTokens?: number;
  /** The sampling temperature. */
  temperature?: number;
  /** What was said before the prompt: a list of { role, content }, or a template that gives one. */
  messages?: unknown;
  /** Templates that give the images and PDFs that go with the prompt. */
  files?: ReadonlyArray<string> | string;
  /** Options such as reasoningEffort, by the provider's name. */
  options?: Record<string, Record<string, unknown>>;
  /** What the model may call: skills, and MCP tools as server/tool or server/*. */
  tools?: ReadonlyArray<string> | string;
  /** With tools: the most model calls. Default: 20. */
  maxTurns?: number;
}

export interface HttpDefinition {
  /** A template. An expression that starts it is taken as written; later ones are escaped. */
  url: string;
  /** Default: GET, or POST with a body. */
  method?: "GET" | "HEAD" | "POST" | "PUT" | "PATCH" | "DELETE" | "OPTIONS";
  /** Their values are templates. */
  headers?: Record<string, string | number | boolean>;
  /** A mapping or a list is sent as JSON or as a form, and text as text. Its strings are templates. */
  body?: unknown;
  /** Statuses that count as an answer, such as 404. The output is then { status, headers, body }. */
  accept?: ReadonlyArray<number> | number;
}

export interface UndoLlmDefinition {
  /** What to ask. A template. */
  prompt: string;
  /** The system prompt. A template. */
  system?: string;
  /** The fallback chain, as provider/model. Default: the settings' fallback. */
  models?: ReadonlyArray<string> | string;
  /** The longest reply. */
  maxTokens?: number;
  /** The sampling temperature. */
  temperature?: number;
  /** What was said before the prompt: a list of { role, content }, or a template that gives one. */
  messages?: unknown;
  /** Templates that give the images and PDFs that go with the prompt. */
  files?: ReadonlyArray<string> | string;
  /** Options such as reasoningEffort, by the provider's name. */
  options?: Record<string, Record<string, unknown>>;
}

export interface UndoDefinition {
  /** Calls a model. */
  llm?: UndoLlmDefinition;
  /** Runs a process: [program, args…] with no shell, or a script for bash. */
  run?: ReadonlyArray<string> | string;
  /** Sends a request. */
  http?: HttpDefinition;
  /** Reads a file of the project, as a file value. The path is a template. */
  file?: string;
  /** Calls an exported function, as in ./steps.mjs#name. The library also takes a function. */
  call?: string | StepFunction;
  /** Queues a task under this name for an outside worker. */
  worker?: string;
  /** Calls a tool of one of the settings' MCP servers, as in docs/search, with the values of with. */
  mcp?: string;
  /** Calls the undo that was registered under this name through the library. */
  named?: string;
}

export interface SleepDefinition {
  /** A template that gives a time. */
  until: string;
}

export interface WaitDefinition {
  /** The event's name. A template. */
  event: string;
  /** A template. Without it, any event of that name is taken. */
  key?: string;
}

export interface RetryDefinition {
  /** Tries of one action, the first included. Default: 3. */
  tries?: number;
  /** How long it outwaits a service that is down before anyone is told. Default: 2m. */
  for?: string;
}

export interface ActionDefinition {
  /** Calls a model. */
  llm?: UndoLlmDefinition;
  /** Runs a process: [program, args…] with no shell, or a script for bash. */
  run?: ReadonlyArray<string> | string;
  /** Sends a request. */
  http?: HttpDefinition;
  /** Reads a file of the project, as a file value. The path is a template. */
  file?: string;
  /** Calls an exported function, as in ./steps.mjs#name. The library also takes a function. */
  call?: string | StepFunction;
  /** Queues a task under this name for an outside worker. */
  worker?: string;
  /** Calls a tool of one of the settings' MCP servers, as in docs/search, with the values of with. */
  mcp?: string;
}

export interface ApproversDefinition {
  /** People and tokens, by the name that the record gives them. */
  names?: ReadonlyArray<string> | string;
  /** Groups at the identity provider. A member of any may decide. */
  groups?: ReadonlyArray<string> | string;
  /** Rules out whoever started the run. */
  notStarter?: boolean;
}

export interface ApproveDefinition {
  /** Who may decide: names, or { names, groups, notStarter }. Default: any operator. */
  by?: ApproversDefinition | ReadonlyArray<string> | string;
  /** Ask only when this condition holds. It may read with. */
  if?: string;
  /** The line that the approver sees first. A template. */
  title?: string;
  /** The keys of with that the approver may change. */
  edit?: ReadonlyArray<string> | string;
  /** A rejection cancels the run, or skips the node. Default: cancel. */
  onReject?: "cancel" | "skip";
  /** How long to wait for the approver. Default: escalation.timeout. */
  timeout?: string;
}

export interface RateDefinition {
  /** Starts, as in 10/s. */
  requests: string;
}
