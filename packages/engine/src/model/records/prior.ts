import type { Scores } from '../diagnosis.ts';
import type { Json, JsonObject } from '../json.ts';

/** The top-level fields of `input` and `needs` that a function looked at. It never touched one that is left out. */
export interface Reads {
  input?: string[];
  needs?: string[];
  /** Whether it looked at its `index`. */
  index?: boolean;
}

/** What an action took in and gave out, beside its output. */
export interface Footprint {
  /** Absent unless it is a function. */
  reads?: Reads;
  /** The size of its output. */
  bytes?: number;
  /** A digest of the module or scripts that it ran. */
  code?: string;
}

/** What an idempotency key was made from. */
export interface KeyOrigin {
  runId: string;
  nodeId: string;
  generation: number;
}

/** What an instance did before: in the run that this one replays, or in this one before a correction upstream. */
export interface Prior {
  /** Its name among its parent's children, or for an item, a round or a turn its number. */
  name: string;
  /** A digest of its item or its tool call, by which it is found again in another place. */
  item?: string;
  /** Of its rendered action. Absent if that can no longer be told. */
  digest?: string;
  reads?: Reads;
  /** Of the code that gave its result. */
  code?: string;
  /** A person has said where a run starts again, so an edit of that code is no reason to run this. */
  keepsDespiteCode?: boolean;
  /** Its result, if that stands and may be used for the same work. */
  output?: Json;
  scores?: Scores;
  /** What a tool call gave its model in place of a result, if that stands. */
  error?: { why: 'rejected' | 'failed'; message: string };
  /** What an approver changed in a tool call's arguments, which its model is told with its result. */
  edits?: JsonObject;
  /** What a turn's model was told. */
  remark?: string;
  /** Its check has been edited since, so the result must pass it anew. */
  recheck?: boolean;
  /** The result was built on a draft. */
  degraded?: boolean;
  /** The key under which the same work is done again: if it failed, or is a request that its service knows by that. */
  key?: KeyOrigin;
  /** The id of the earlier run in which it had a side effect that has not been undone. */
  standsIn?: string;
  /** It is from this same run, before a correction, and not from a run that is being replayed. */
  isOwn?: boolean;
  /** Those of its children that no child of this instance has taken over. */
  children?: Prior[];
}
