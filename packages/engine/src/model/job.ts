import type { Conversation } from './agent.ts';
import type { Failure } from './failure.ts';
import type { Json, JsonObject } from './json.ts';
import type { Approval } from './records/escalation.ts';
import type { Reads } from './records/prior.ts';
import type { NodeSpec, Workflow } from './workflow.ts';

/** What an item, a round, or a node inside one or inside another file, has in its context. */
export interface Scope {
  item?: Json;
  /** From 0. */
  index?: number;
  /** From 1. */
  round?: number;
  /** In place of the run's input, for the nodes of another file. */
  input?: Json;
}

/** What the engine knows of an action's context. The runtime adds the run's id and input, `with`, and the hashed key. */
export interface Job extends Scope {
  node: NodeSpec;
  /** The key in the workflow's `files` whose folder, vars and skills apply, if not the workflow's own. */
  file?: string;
  /** Outputs under the names that the author wrote, those that the nodes around it need included. */
  needs: JsonObject;
  /** The keys of `needs` that were skipped. Any path into one reads as null. */
  skipped?: string[];
  /** The keys of `needs` that repairs added. They are appended to a prompt. */
  addedNeeds: string[];
  /** The output of the round before, or null in the first. */
  previous?: Json;
  /** The templates that gave the lists of which it is an item. */
  lists?: string[];
  /** What a model gave a tool call. They are values, never templates, and the skill's own `with` wins. */
  arguments?: JsonObject;
  /** For a turn of an agent. */
  conversation?: Conversation;
  /** What an approver put in place of these keys of `with`. They are values, never templates. */
  edits?: JsonObject;
  attempt: number;
  /** Unique in the run, and the same for every try of the same work. */
  key: string;
  /** The run that made the key, if this one is a replay that has kept it. */
  keyRunId?: string;
  /** What `"now"` is in its templates, if that is fixed, as it is for an action that a person approves. */
  now?: number;
  /** What is rendered is only stored and shown, so a mask will do for a secret that has changed. */
  shownOnly?: boolean;
  draft: boolean;
  feedback?: string;
  /** The answer that `feedback` is about. */
  rejected?: Json;
  parts?: Json[];
}

/** The keys that lead to a value. */
export type Path = string[];

/** A value of the context that a template reads. */
export interface TemplateRead {
  /** As far as it is written out. */
  path: Path;
  /** The template gives that value as it is. */
  isCopy: boolean;
  /** The name that the text before it gives it, as in `?country={{ … }}`. */
  label?: string;
}

export type Rendered<T> = { value: T } | { failure: Failure };

/** Renders a run's templates in a job's context. Its methods have no effect and never throw, and what they give may be stored. */
export interface Renderer {
  reads(template: string): TemplateRead[];
  conditionReads(condition: string): Path[];
  /** It must come out true or false. With `output`, the template can read that too. */
  condition(template: string, job: Job, output?: Json): Rendered<boolean>;
  /** Renders every string in it, and holds the result to the limits on a value. */
  value(template: Json, job: Job): Rendered<Json>;
  text(template: string, job: Job): Rendered<string>;
  /** In milliseconds since 1970. */
  time(template: string, job: Job): Rendered<number>;
  /** The job's `with` as the input of that workflow: with its defaults, and fitting its schema. */
  input(workflow: Workflow, job: Job): Rendered<Json>;
  /** The action as a person would approve it. */
  approval(job: Job): Rendered<Approval>;
  /** A digest that is equal for the same work, as far as `reads` goes. */
  work(job: Job, reads?: Reads): Rendered<string>;
  /** A digest of the module or scripts that its action would run now, if it has any. */
  code(job: Job): string | undefined;
  /** The length of its value under `split`, or of a part's piece of that, if it is a list or text. */
  splitSize(job: Job): number | undefined;
  /** What the node's schema has against an output. */
  rejection(job: Job, output: Json): Failure | undefined;
}
