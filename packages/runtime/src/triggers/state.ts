// What is kept of a trigger, and how each outcome changes that.
import { DAY_MS, HOUR_MS } from '../timers.ts';
import type { Timing } from './cron.ts';

const KEPT_FIRINGS = 20;
/** Anyone can send a bad request, so one refusal is no news. */
const REFUSALS_TO_ALERT = 3;

export const FIRING_OUTCOMES = ['STARTED', 'SENT', 'IGNORED', 'SKIPPED', 'MISSED', 'REFUSED', 'FAILED'] as const;

/** What became of a time or a delivery, or of several in a row that fared alike. */
export interface Firing {
  /** Of the last of them. */
  at: number;
  outcome: (typeof FIRING_OUTCOMES)[number];
  count: number;
  runId?: string;
  message?: string;
  /** Who had it run now. */
  by?: string;
}

export interface TriggerState {
  /** Newest first. */
  firings: Firing[];
  /** What has gone wrong since it last worked. */
  trouble?: { since: number; count: number; message: string; outcome: 'REFUSED' | 'FAILED' };
  alertedAt?: number;
  /** The times up to `through` are dealt with, and the last of them was by this timing. */
  cursor?: Timing & { through: number };
  /** A time that is to fire, and whose run may not be stored yet. Any process may start that. */
  pending?: { at: number; by?: string };
  lastRunId?: string;
  /** The name of its file, which is all that is known of a workflow that does not load. */
  file?: string;
  paused?: { at: number; by: string };
}

export const UNUSED: TriggerState = { firings: [] };

export function triggerId(workflow: string, name: string): string {
  return `${workflow}/${name}`;
}

export function withFiring(firings: Firing[], firing: Firing): Firing[] {
  const [last, ...earlier] = firings;
  const isAlike = last?.outcome === firing.outcome && last.message === firing.message && last.runId === firing.runId;
  // A repeated delivery starts nothing.
  if (isAlike && firing.outcome === 'STARTED') return firings;
  const all = isAlike ? [{ ...firing, count: last.count + firing.count }, ...earlier] : [firing, ...firings];
  // Strangers' requests must not push out what the real sender did.
  const oldestRefusal = all.findLastIndex(({ outcome }) => outcome === 'REFUSED');
  return all.length > KEPT_FIRINGS ? all.toSpliced(oldestRefusal > 0 ? oldestRefusal : -1, 1) : all;
}

function troubleAfter({ trouble }: TriggerState, firing: Firing, now: number): TriggerState['trouble'] {
  const { outcome, message = '' } = firing;
  if (outcome === 'STARTED' || outcome === 'SENT') return undefined;
  // A delivery that is ignored was verified, but says nothing of whether a run could start.
  if (outcome === 'IGNORED') return trouble?.outcome === 'FAILED' ? trouble : undefined;
  if (outcome !== 'REFUSED' && outcome !== 'FAILED') return trouble;
  const count = (trouble?.count ?? 0) + firing.count;
  if (outcome === 'REFUSED' && trouble?.outcome === 'FAILED') return trouble;
  return { since: trouble?.since ?? now, count, message, outcome };
}

export function afterFiring(state: TriggerState, firing: Firing, now: number): TriggerState {
  return { ...state, firings: withFiring(state.firings, firing), trouble: troubleAfter(state, firing, now) };
}

/** The trouble that people should know of. */
export function problemOf({ trouble }: TriggerState): TriggerState['trouble'] {
  return trouble && (trouble.outcome === 'FAILED' || trouble.count >= REFUSALS_TO_ALERT) ? trouble : undefined;
}

/** A problem is told once a day while it lasts, and one that comes and goes once an hour at most. */
export function needsAlert(state: TriggerState, now: number): boolean {
  const { alertedAt = -Infinity } = state;
  const problem = problemOf(state);
  return problem !== undefined && now - alertedAt >= (alertedAt >= problem.since ? DAY_MS : HOUR_MS);
}
