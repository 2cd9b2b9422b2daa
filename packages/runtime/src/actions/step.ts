import type { Failure, FileValue, Job, Json, JsonObject, Reads } from '@reweave/engine';
import type { McpServers } from '../mcp/index.ts';
import type { Models } from '../providers/models.ts';
import type { PacedRoutes } from '../rates/routes.ts';
import type { Settings } from '../settings/settings.ts';
import type { Files } from '../store/files.ts';
import type { Tasks } from '../tasks/tasks.ts';
import type { Scope } from '../templates/render.ts';
import type { Redactor } from '../values/redactor.ts';
import type { GivenFunctions } from './given-functions.ts';
import type { Llm } from './llm/from-function.ts';
import type { LiveTexts } from './llm/live-texts.ts';
import type { Assignment, ChildLedger } from './performer.ts';
import type { Stop } from './stop.ts';
import type { CallThreads } from './threads/pool.ts';

/** Where an action stands in an `each` or a `repeat`. */
export type Place = {
  item?: Json;
  /** Counts from 0. */
  index?: number;
  /** Counts from 1. */
  round?: number;
  /** The output of the round before, or null in the first. */
  previous?: Json;
};

/** What every action is given. */
export type Context = Place & {
  runId: string;
  nodeId: string;
  input: Json;
  needs: JsonObject;
  with: JsonObject;
  /** Counts from 1. */
  attempt: number;
  /** The same for every try of the same work. */
  idempotencyKey: string;
  /** A rough answer is wanted, without the inputs that are missing. */
  draft: boolean;
  /** Why the last output was rejected. */
  feedback: string | null;
  /** For a check, and for an undo of an action that answered. */
  output?: Json;
  /** For a merge. */
  parts?: Json[];
};

/** The context of a function, which can also learn that its answer is no longer wanted. */
export type CallContext = Context & {
  signal: AbortSignal;
  /** The content of a file that the run holds. */
  readFile(file: FileValue): Promise<Buffer>;
  /** Asks a model, with fallback, under the run's budget. Each call is an attempt of the node. */
  llm: Llm;
};

export interface Services {
  settings: Settings;
  files: Files;
  models: Models;
  /** Absent where nobody can follow them. */
  texts?: LiveTexts;
  /** Absent where there is no store, and so no other call to keep pace with. */
  routes?: PacedRoutes;
  tasks: Tasks;
  mcp: McpServers;
  children: ChildLedger;
  threads: CallThreads;
  functions?: GivenFunctions;
  /** The undos that `{ named: … }` refers to. */
  undos?: ReadonlyMap<string, (context: CallContext) => unknown>;
}

export type Purpose = 'action' | 'check' | 'undo';

/** One use of one action. Its `job` and `context` hold true values, and its `assignment` stored ones. */
export interface Step {
  purpose: Purpose;
  job: Job;
  assignment: Assignment;
  services: Services;
  redactor: Redactor;
  context: Context;
  scope: Scope;
  /** Of the file that the node is written in. Paths are relative to it. */
  directory: string;
  /** When its `timeout` ends, if that has been running since an earlier owner started it. */
  deadlineAt?: number;
  /** Stops its `timeout` while it waits for a route's pace. */
  offTheClock?<T>(wait: Promise<T>): Promise<T>;
  /** Puts what came back on the attempt's record, in place of what was there. Each call costs a commit. */
  received(reply: JsonObject): void;
  /** A secret in its context was masked, as it is bound for a model. */
  masked?: boolean;
  /** What the answer should fit. It also decides how text is read. */
  schema?: Json;
  /** The part of a fallback chain that may be asked. */
  narrow?(models: string[]): string[];
}

/** What an action gave, not yet limited or redacted. `unreadable` says why the output is not the JSON that was wanted. */
export type Answer =
  | { output: unknown; scores?: unknown; reads?: Reads; unreadable?: string }
  /** With `heldBy`, it is to be made again at its turn on that route. `wasSent` tells a refusal from the lack of a turn. */
  | { failure: Failure; reads?: Reads; heldBy?: { route: string; wasSent: boolean } };

/** An action with its templates rendered. Preparing one has no effect, and throws if it cannot be built. */
export interface Prepared {
  /** What a person would approve. */
  describe(): JsonObject;
  /** Settles promptly once it is told to stop. */
  start(stop: Stop): Promise<Answer> | Answer;
  /** An earlier owner of the run may have started it, so only `start` can say that it has done nothing. */
  outlivesProcess?: boolean;
}
