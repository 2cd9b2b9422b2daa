import {
  Ban,
  Circle,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CirclePause,
  CirclePlay,
  CircleX,
  Coins,
  Flag,
  GitBranch,
  Hand,
  Hourglass,
  Lock,
  MessageCircleQuestion,
  OctagonX,
  RotateCw,
  ScanSearch,
  SkipForward,
  TriangleAlert,
  Undo2,
  Unplug,
  Wrench,
} from 'lucide-react';
import type { Enum } from '../api/graphql.ts';
import type { Look } from '../ui/badge.tsx';

export const RUN_LOOKS: Record<Enum<'RunStatus'>, Look> = {
  EXECUTING: { label: 'Running', tone: 'busy', icon: CirclePlay },
  VERIFYING: { label: 'Verifying', tone: 'busy', icon: ScanSearch },
  PAUSED: { label: 'Paused', tone: 'warn', icon: CirclePause },
  WAITING: { label: 'Waiting', tone: 'neutral', icon: Hourglass },
  COMPENSATING: { label: 'Undoing', tone: 'warn', icon: Undo2 },
  COMPLETED: { label: 'Completed', tone: 'good', icon: CircleCheck },
  FAILED: { label: 'Failed', tone: 'bad', icon: CircleX },
  CANCELLED: { label: 'Cancelled', tone: 'neutral', icon: Ban },
};

/** The API's statuses, three that the end of a run makes of them, and two in which nothing is wrong. */
export type ShownStatus = Enum<'NodeStatus'> | 'STANDING' | 'INTERRUPTED' | 'NOT_RUN' | 'ASLEEP' | 'NOT_TAKEN';

export const NODE_LOOKS: Record<ShownStatus, Look> = {
  FAILED: RUN_LOOKS.FAILED,
  STANDING: { label: 'Not undone', tone: 'warn', icon: Lock },
  WAITING: { label: 'Waiting', tone: 'warn', icon: CirclePause },
  RETRYING: { label: 'Retrying', tone: 'warn', icon: RotateCw },
  RUNNING: RUN_LOOKS.EXECUTING,
  VERIFYING: RUN_LOOKS.VERIFYING,
  ASLEEP: RUN_LOOKS.WAITING,
  PENDING: { label: 'Pending', tone: 'neutral', icon: CircleDashed },
  COMPLETED: RUN_LOOKS.COMPLETED,
  SKIPPED: { label: 'Skipped', tone: 'neutral', icon: SkipForward },
  NOT_TAKEN: { label: 'Not taken', tone: 'neutral', icon: GitBranch },
  COMPENSATED: { label: 'Undone', tone: 'neutral', icon: Undo2 },
  INTERRUPTED: { label: 'Interrupted', tone: 'neutral', icon: Ban },
  NOT_RUN: { label: 'Not run', tone: 'neutral', icon: CircleDashed },
};

export const BREAKER_LOOKS: Record<Enum<'BreakerState'>, Look> = {
  OPEN: { label: 'Open', tone: 'bad', icon: OctagonX },
  HALF_OPEN: { label: 'Half-open', tone: 'warn', icon: CircleDot },
  CLOSED: { label: 'Closed', tone: 'good', icon: CircleCheck },
};

export const ESCALATION_LOOKS: Record<Enum<'EscalationKind'>, Look> = {
  FAILURE: { label: 'Failure', tone: 'bad', icon: TriangleAlert },
  APPROVAL: { label: 'Approval', tone: 'busy', icon: Hand },
  QUESTION: { label: 'Question', tone: 'busy', icon: MessageCircleQuestion },
  BUDGET: { label: 'Budget', tone: 'warn', icon: Coins },
  FLAGGED_OUTPUT: { label: 'Flagged output', tone: 'warn', icon: Flag },
};

export const REPLAY_LOOKS: Record<Enum<'ReplayStatus'>, Look> = {
  RUNNING: RUN_LOOKS.EXECUTING,
  COMPLETED: { label: 'Finished', tone: 'neutral', icon: CircleCheck },
  CANCELLED: RUN_LOOKS.CANCELLED,
  STOPPED: { label: 'Stopped itself', tone: 'bad', icon: OctagonX },
};

/** A run whose program has not taken it up. */
export const STALLED: Look = { label: 'Stalled', tone: 'warn', icon: Unplug };

export const HEALED: Look = { label: 'Healed', tone: 'repair', icon: Wrench };

export const DEGRADED: Look = { label: 'Degraded', tone: 'warn', icon: TriangleAlert };

/** Whether a repair helped. It is not known until the node has been tried again. */
export function helpLook(helped: boolean | null): Look {
  if (helped === null) return { label: 'Not judged', tone: 'neutral', icon: Circle };
  return helped ? { ...RUN_LOOKS.COMPLETED, label: 'Helped' } : { ...RUN_LOOKS.FAILED, label: 'Did not help' };
}
