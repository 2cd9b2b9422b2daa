// The whole life of a step instance. Every change of phase goes through `moveTo`.
import type { Instance } from './instance.ts';

/** What an instance goes on with at its next turn. */
export type Resume =
  /** Its conditions, its approval and its action. */
  | 'action'
  /** The check of its candidate output. The action is not run again. */
  | 'gate'
  /** Its repair. */
  | 'ladder'
  /** What its kind does when a timer of its own ends: a sleep is over, or the next round is due. */
  | 'continue';

/** A command that is out, and will be answered once. `pace` is the wait for a skill's rate, and `audit` a review of an output that has not failed. */
export interface Flight {
  type: 'pace' | 'perform' | 'check' | 'audit' | 'review' | 'plan';
  /** How many attempts the instance had made before it. */
  after: number;
}

/** What an instance waits for. It is woken at `until`, if that comes first. */
export type Wait =
  | { type: 'timer'; since: number; until: number }
  | { type: 'event'; name: string; key?: string; until?: number }
  /** The decision of an escalation. With `breaker`, a probe that succeeds closes that by itself. */
  | { type: 'person' | 'breaker'; escalationId: string; until?: undefined }
  /** An outside worker. The task is in a queue, so it needs no process meanwhile. */
  | { type: 'task'; flight: Flight; until?: number }
  /** Its items, its present round, its inner nodes, or its present turn or tool calls. */
  | { type: 'children'; until?: number };

export type SkipReason =
  /** Its `if` was false, or it is a helper with nothing to do. */
  | 'condition'
  /** What it needs was skipped. */
  | 'needs'
  | 'rejected'
  /** It is optional, and a repair or a person gave up on it. */
  | 'dropped'
  /** It is a tool call, and its failure has gone back to the model. */
  | 'failed';

export type Phase =
  /** What it needs is not done. If `dormant`, its parent is being redone and has yet to say whether it still wants it. */
  | { type: 'Blocked'; resume: Resume; dormant?: boolean }
  /** It waits only for its turn. */
  | { type: 'Ready'; resume: Resume }
  /** Its action, the wait for its rate, or a planner's call, is in flight. */
  | { type: 'Running'; flight: Flight }
  | { type: 'Waiting'; on: Wait; resume: Resume }
  /** Its candidate output is being checked or reviewed. */
  | { type: 'Gating'; flight: Flight }
  /**
   * Healing moves it on within the same decision, unless it is `causedBy` another instance's wrong output and waits for
   * that one's repair, or the run was aborted. If `interrupted`, the abort cut it off and it had not failed.
   */
  | { type: 'Failed'; resume: Resume; causedBy?: string; interrupted?: boolean }
  /** Its output has passed its gate. */
  | { type: 'Done' }
  | { type: 'Skipped'; why: SkipReason; error?: string };

/**
 * The phases that each can lead to. Any can lead to `Blocked`: that is how an instance is put back in line, to be tried
 * again, or redone because what it was built on has changed. The index makes it `Ready` once its needs are done.
 */
const TRANSITIONS: Record<Phase['type'], Phase['type'][]> = {
  // It sits out a back-off, a person is asked about it, or its output is gated though a need has come under suspicion.
  Blocked: ['Ready', 'Waiting', 'Gating', 'Done', 'Failed'],
  // It starts, is skipped, keeps an earlier result, waits for approval, or cannot be rendered.
  Ready: ['Running', 'Gating', 'Waiting', 'Done', 'Skipped', 'Failed'],
  // Its action follows the wait for its rate, and may be a worker's task.
  Running: ['Running', 'Waiting', 'Gating', 'Done', 'Failed'],
  // Its wait ends, runs out or gives way to another, or a person decides.
  Waiting: ['Running', 'Gating', 'Waiting', 'Done', 'Skipped', 'Failed'],
  // A checked output may go on to an audit.
  Gating: ['Gating', 'Done', 'Failed'],
  // A planner, reviewers, a back-off or a person come next, its output is upheld, or a model is told.
  Failed: ['Running', 'Gating', 'Waiting', 'Done', 'Skipped', 'Failed'],
  // It is blamed or flagged. In a finished run it stays done until a person decides, and may be given another output.
  Done: ['Failed', 'Waiting', 'Done'],
  Skipped: [],
};

export function moveTo(instance: Instance, phase: Phase): void {
  const from = instance.phase.type;
  if (phase.type !== 'Blocked' && !TRANSITIONS[from].includes(phase.type))
    throw new Error(`${instance.spec.id} cannot go from ${from} to ${phase.type}.`);
  instance.phase = phase;
}

export function resumeOf({ phase }: Instance): Resume {
  return 'resume' in phase ? phase.resume : 'action';
}

export function waitOf({ phase }: Instance): Wait | undefined {
  return phase.type === 'Waiting' ? phase.on : undefined;
}

/** The command whose answer it waits for. */
export function flightOf({ phase }: Instance): Flight | undefined {
  if (phase.type === 'Waiting') return phase.on.type === 'task' ? phase.on.flight : undefined;
  return 'flight' in phase ? phase.flight : undefined;
}

/** What it goes on with if that flight is cut short. */
export const RESUME_AFTER: Record<Flight['type'], Resume> = {
  pace: 'action',
  perform: 'action',
  check: 'gate',
  audit: 'gate',
  review: 'ladder',
  plan: 'ladder',
};

export function isDormant({ phase }: Instance): boolean {
  return phase.type === 'Blocked' && phase.dormant === true;
}

export function isPassedOver({ phase }: Instance): boolean {
  return phase.type === 'Skipped' && phase.why === 'condition';
}

/** When its next try is due, if it is sitting out a back-off. */
export function retryAtOf(instance: Instance): number | undefined {
  const wait = waitOf(instance);
  return wait?.type === 'timer' && resumeOf(instance) !== 'continue' ? wait.until : undefined;
}

export const NODE_STATUSES = [
  'PENDING',
  'RUNNING',
  'VERIFYING',
  'RETRYING',
  'WAITING',
  'COMPLETED',
  'SKIPPED',
  'FAILED',
  'COMPENSATED',
] as const;
export type NodeStatus = (typeof NODE_STATUSES)[number];

/** The phase as users see it. */
export function nodeStatusOf(instance: Instance): NodeStatus {
  const { phase } = instance;
  if (instance.compensated) return 'COMPENSATED';
  switch (phase.type) {
    case 'Blocked':
    case 'Ready':
      return 'PENDING';
    case 'Running':
      if (phase.flight.type === 'pace') return 'WAITING';
      return phase.flight.type === 'plan' ? 'RETRYING' : 'RUNNING';
    case 'Waiting':
      if (retryAtOf(instance) !== undefined) return 'RETRYING';
      return phase.on.type === 'task' || phase.on.type === 'children' ? 'RUNNING' : 'WAITING';
    case 'Gating':
      return 'VERIFYING';
    case 'Failed':
      return 'FAILED';
    case 'Done':
      return 'COMPLETED';
    case 'Skipped':
      return 'SKIPPED';
  }
}
