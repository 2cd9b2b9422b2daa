import type { BreakerRef } from '../breakers/names.ts';
import type { Scores } from '../diagnosis/diagnosis.ts';
import type { Failure } from '../diagnosis/failure.ts';
import type { NodeSpec } from '../graph/workflow.ts';
import type { Json, JsonObject } from '../json.ts';
import type { Reads } from './state.ts';

/** What the engine knows of an action's context. The runtime adds the run's id and input, `with`, and the hashed key. */
export interface Job {
  node: NodeSpec;
  /** Outputs under the ids that the author wrote. */
  needs: JsonObject;
  /** The keys of `needs` that repairs added. They are appended to a prompt. */
  addedNeeds: string[];
  attempt: number;
  /** Unique in the run, and the same for every try of the same work. */
  key: string;
  /** The run that made the key, if this one is a replay that has kept it. */
  keyRunId?: string;
  /** What `"now"` is in its templates, if that is fixed, as it is for an action that a person approves. */
  now?: number;
  draft: boolean;
  feedback?: string;
  /** The answer that `feedback` is about. */
  rejected?: Json;
  parts?: Json[];
}

/** Work for the runtime, to be carried out only once the events that came with it are stored. */
export type Command =
  /** Runs the node's action and its schema. Answered by `performed`. */
  | {
      type: 'perform';
      job: Job;
      /** Act only if the rendered action, and the module that it calls, have these digests. */
      approval?: { digest?: string; code?: string };
      /** Do not act. Give the digest of the work as far as `reads` goes, and hold `output` against the schema. */
      compare?: { reads?: Reads; output?: Json };
      /** Models that are not to be sent this request again. */
      skipModels: string[];
      /** Whether to walk the fallback chain past its first model. */
      failover: boolean;
      /** The skill and node breakers that must admit it. A refusal is its failure. */
      breakers: BreakerRef[];
    }
  /** Runs the node's check. Answered by `checked`. */
  | { type: 'check'; job: Job; output: Json }
  /** Asks each model whether the output is correct. Answered by `reviewed`. */
  | { type: 'review'; job: Job; output: Json; complaint: string; models: string[] }
  /** Asks the planner for a patch. Answered by `planned`. */
  | { type: 'plan'; job: Job; failure: Failure; neighbours: NodeSpec[]; tried: string[]; models: string[] }
  /** Runs an undo, or restores a snapshot, after the delay. Answered by `undone`. */
  | { type: 'undo'; job: Job; output?: Json; delayMs: number }
  /** Ends what is in flight for the node, which is answered all the same. `patient` lets it try to finish first. */
  | { type: 'interrupt'; nodeId: string; patient: boolean }
  /** Answered by `woke` at that time. With no node, it is for the run's time budget. */
  | { type: 'wake'; nodeId?: string; at: number }
  /** Moves those that are open to half-open. */
  | { type: 'halfOpen'; breakers: BreakerRef[]; reason: string }
  /** Tells breakers how a try went, and frees every other that admitted it. */
  | { type: 'count'; nodeId: string; results: { breaker: BreakerRef; failure?: Failure }[] }
  /** Adds an output to the history behind accuracy and drift, in the same commit. A later word on the same try replaces it. */
  | { type: 'observe'; job: Job; output: Json; scores?: Scores; wrong: boolean }
  /** Renders the workflow's output. It has no effect, and is answered by `concluded` before any other input. */
  | { type: 'conclude'; needs: JsonObject };

export type CommandOf<T extends Command['type']> = Extract<Command, { type: T }>;
