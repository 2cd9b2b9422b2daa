import type { BreakerRef } from '../model/breaker.ts';
import type { Scores } from '../model/diagnosis.ts';
import type { Failure } from '../model/failure.ts';
import type { Job } from '../model/job.ts';
import type { Json } from '../model/json.ts';
import type { NodeSpec, Rate } from '../model/workflow.ts';

/** Work for the runtime, to be carried out only once the events that came with it are stored. */
export type Command =
  /** Runs the node's action and its schema. Answered by `performed`. */
  | {
      type: 'perform';
      job: Job;
      /** When its `timeout` ends, if that has been running since an earlier owner of the run started it. */
      deadlineAt?: number;
      /** Models that are not to be sent this request again. */
      skipModels: string[];
      /** Whether to walk the fallback chain past its first model. */
      failover: boolean;
      /** The skill and node breakers that must admit it. A refusal is its failure. */
      breakers: BreakerRef[];
    }
  /** Waits until the pace of the node's route, and the rate of its skill, let it start. Answered by `paced`. */
  | { type: 'pace'; job: Job; route?: string; rate?: Rate }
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
  | { type: 'observe'; job: Job; output: Json; scores?: Scores; model?: string; wrong: boolean }
  /** Looks for events of that name and key, sent since the run started, and answers with `signalled` for each, oldest first. */
  | { type: 'listen'; name: string; key?: string };

export type CommandOf<T extends Command['type']> = Extract<Command, { type: T }>;
