// How format 1 stored a run, as far as that differs from today's records.
import type { Flight, Instance, Json, NodeSpec, NodeStatus } from '@reweave/engine';

export type OldSpec = Omit<NodeSpec, 'approve'> & { approve?: boolean };

/** These fields kept their meaning. */
type Unchanged = Pick<
  Instance,
  | 'position'
  | 'wave'
  | 'removed'
  | 'escalationId'
  | 'output'
  | 'candidate'
  | 'scores'
  | 'generation'
  | 'attempts'
  | 'tries'
  | 'effects'
  | 'climb'
  | 'feedback'
  | 'forced'
  | 'runs'
  | 'proves'
  | 'upheld'
  | 'admitted'
  | 'counted'
  | 'crashes'
>;

export interface OldNode extends Unchanged {
  spec: OldSpec;
  status: NodeStatus;
  /** `preview` only rendered the action for approval. A `stale` flight was no longer wanted. */
  flight?: { type: Flight['type'] | 'preview'; after: number; stale?: boolean };
  /** What its next turn was for, if not its action. With `reuse`, `candidate` is the output of the run that it replays. */
  next?: 'check' | 'climb' | 'reuse';
  retryAt?: number;
  knockOnOf?: string;
  /** The digest of an escalation's approval. */
  approved?: string;
  reused?: boolean;
  /** Its function looked at the run's input. */
  readInput?: boolean;
  usd: number;
  doubters?: Json;
}
