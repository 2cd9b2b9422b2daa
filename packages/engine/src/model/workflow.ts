import type { Action, AuthoredAction } from './action.ts';
import type { Json, JsonObject } from './json.ts';
import type { Approvers } from './records/approvers.ts';
import type { Limit, Trigger } from './trigger.ts';

/** At most `count` in every `perMs`. */
export interface Rate {
  count: number;
  perMs: number;
}

/** One way to do a node's job: an action, and what its side effects are. */
export interface Method {
  action: Action;
  /** The skill that it came from, if it was not written inline. */
  skill?: string;
  /** A skill's own arguments and environment. The node's lie over them. */
  with?: JsonObject;
  env?: Record<string, string>;
  /** A skill's JSON Schema for the arguments that it is given. */
  input?: JsonObject;
  /** A skill's own deadline. The node's wins. */
  timeoutMs?: number;
  /** How often its skill may start, over all runs. */
  rate?: Rate;
  /** Declared, or implied by an HTTP `GET`. */
  idempotent?: boolean;
  undo?: AuthoredAction;
  pivot?: boolean;
  snapshot?: string;
}

export interface Skill {
  name: string;
  description?: string;
  topics: string[];
  method: Method;
  /** It holds wherever the skill is used. */
  approve?: ApprovalRule;
}

export type Commitment = 'committed' | 'tentative' | 'exploratory';

/** Why a repair added a node, and `of` which node it is a helper. */
export type HelperRole =
  /** `cuts` leads to its piece of `with[split]`: halve the value, take that half, and so on. */
  | { type: 'part'; of: string; cuts: (0 | 1)[] }
  /** Answers only this field of the schema. */
  | { type: 'field'; of: string; field: string }
  | { type: 'draft' | 'specialist' | 'filler' | 'joint' | 'patch'; of: string };

/** A person sees the exact action before it runs. Its strings are templates. */
export interface ApprovalRule {
  /** Whoever decides must meet each. */
  by?: Approvers[];
  if?: string;
  title?: string;
  /** The keys of `with` that the approver may change. */
  edit?: string[];
  onReject?: 'cancel' | 'skip';
  timeoutMs?: number;
}

/** A node as its author wrote it, or as one instance of it stands in a run's graph. */
export interface NodeSpec {
  id: string;
  description?: string;
  /** All the nodes that it waits for. */
  needs: string[];
  /** Those of `needs` of which one that ran is enough. */
  needsAny?: string[];
  /** A condition. If it is false the node is skipped. */
  if?: string;
  /**
   * As written only: the nodes of a group, under their own names, or the one node that an `each` or a `repeat` runs.
   * That one has its owner's id and no needs, and holds all that applies to each item or round.
   */
  inner?: NodeSpec[];
  /** Tries of one action. */
  tries?: number;
  /** Its `retry.for`: how long it waits for a service that is down before anyone is told. */
  outwaitMs?: number;
  method: Method;
  with?: JsonObject;
  env?: Record<string, string>;
  timeoutMs?: number;
  schema?: Json;
  check?: AuthoredAction;
  minScores?: Record<string, number>;
  alternatives?: string[];
  split?: string;
  /** It is split before its first try for as long as that value is longer. */
  splitAbove?: number;
  merge?: AuthoredAction;
  optional?: boolean;
  default?: Json;
  approve?: ApprovalRule;
  /** `tentative` if absent. */
  commitment?: Commitment;

  // Only repairs set what follows.
  role?: HelperRole;
  /** Consumers get its output under this id. */
  standsFor?: string;
  /** The needs that repairs added, whose outputs are appended to a prompt. */
  addedNeeds?: string[];
  /** The needs whose outputs it joins, in order. */
  parts?: string[];
  /** Plain text, never a template, that goes before the prompt. */
  restatement?: string;
  /** It does not run, and its consumers get `default`. */
  dropped?: boolean;
}

export interface Budget {
  usd?: number;
  tokens?: number;
  timeMs?: number;
}

export interface ModelFacts {
  /** `provider/model`. */
  id: string;
  /** The same weights on another host are the same family. */
  family: string;
  /** Higher is more capable. */
  tier: number;
  usdPerMillion?: { input: number; output: number };
}

/** What a run keeps of the settings. */
export interface Policy {
  /** The facts of every model that the settings or the workflow name. */
  models: ModelFacts[];
  fallback: string[];
  /** Those that the settings name outright. With none, a node's other models review it. */
  reviewers: string[];
  planner: string[];
  retry: { delayMs: number; maxDelayMs: number; maxWaitMs: number };
  maxNodes: number;
  /** Of all of a run's outputs together. */
  maxBytes?: number;
}

/** A validated workflow with its defaults filled in. It is plain JSON, and a run keeps the one that it started with. */
export interface Workflow {
  name: string;
  description?: string;
  /** Absolute. Paths and the working directory are relative to it. */
  directory: string;
  /** A template over `input`: what a run is called. */
  title?: string;
  /** Plain values for `{{ vars.name }}`: the file's, with the settings' over them. */
  vars?: JsonObject;
  /** A JSON Schema. */
  input?: Json;
  /** A template. */
  output?: Json;
  triggers?: Trigger[];
  limit?: Limit;
  budget: Budget;
  concurrency: number;
  repair: 'auto' | 'suggest' | 'off';
  onCrash: 'resume' | 'abort';
  escalation: { timeoutMs: number; onTimeout: 'fail' | 'notify' | 'default' };
  skills: Skill[];
  /** Acyclic, in the file's order. */
  nodes: NodeSpec[];
  policy: Policy;
  /** The places of its plain functions. Only a process that has them all does the work of its runs. */
  functions?: string[];
  /** The files that `workflow` nodes name, at any depth, as they were when the run started. Only a run's own workflow has them. */
  files?: Record<string, Workflow>;
}

/** Every node as written, with those inside it. It does not follow `workflow` nodes into their files. */
export function* allNodes(nodes: NodeSpec[]): Generator<NodeSpec> {
  for (const node of nodes) {
    yield node;
    if (node.inner) yield* allNodes(node.inner);
  }
}

/** The nodes that run directly inside this one: its own, or those of the file that it names. */
export function innerNodesOf({ files }: Workflow, { method: { action }, inner }: NodeSpec): NodeSpec[] {
  return (action.type === 'workflow' ? files?.[action.name]?.nodes : inner) ?? [];
}
