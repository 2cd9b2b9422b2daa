import type { Schedule, WebhookScheme } from '@reweave/engine';
import type { Settings } from '../settings/settings.ts';
import { nextTimes } from '../triggers/cron.ts';
import { webhookFault } from '../triggers/schemes.ts';
import type { Declared } from '../triggers/services.ts';
import { type Firing, problemOf, type TriggerState } from '../triggers/state.ts';
import { orNull, timeView } from './time.ts';

const TIMES_SHOWN = 3;

export interface FiringView extends Pick<Firing, 'outcome' | 'count'> {
  at: string;
  runId: string | null;
  message: string | null;
  by: string | null;
}

export interface ScheduleView extends Pick<Schedule, 'cron' | 'timezone' | 'missed' | 'overlap'> {
  /** None while it is paused. */
  nextTimes: string[];
  pausedAt: string | null;
  pausedBy: string | null;
}

export interface WebhookView {
  scheme: WebhookScheme;
  path: string;
  secretEnv: string;
  /** Why this process cannot verify deliveries. */
  secretProblem: string | null;
  if: string | null;
  event: string | null;
}

/** It has either a `schedule` or a `webhook`. */
export interface TriggerView {
  id: string;
  workflow: string;
  name: string;
  schedule: ScheduleView | null;
  webhook: WebhookView | null;
  problem: { since: string; count: number; message: string } | null;
  /** Newest first. */
  firings: FiringView[];
}

export function hookPath(tenant: string, workflow: string): string {
  return `/hooks/${tenant}/${encodeURIComponent(workflow)}`;
}

function firingView({ at, outcome, count, runId, message, by }: Firing): FiringView {
  return { at: timeView(at), outcome, count, runId: runId ?? null, message: message ?? null, by: by ?? null };
}

function scheduleView(schedule: Schedule, { paused }: TriggerState, now: number): ScheduleView {
  const { cron, timezone, missed, overlap } = schedule;
  return {
    cron,
    timezone,
    missed,
    overlap,
    nextTimes: nextTimes(schedule, now, paused ? 0 : TIMES_SHOWN).map(timeView),
    pausedAt: orNull(paused?.at, timeView),
    pausedBy: paused?.by ?? null,
  };
}

export function triggerView(
  { id, workflow, trigger }: Declared,
  state: TriggerState,
  { env }: Settings,
  now: number,
): TriggerView {
  return {
    id,
    workflow: workflow.name,
    name: trigger.name,
    schedule: trigger.type === 'schedule' ? scheduleView(trigger, state, now) : null,
    webhook:
      trigger.type === 'webhook'
        ? {
            scheme: trigger.scheme,
            path: hookPath(trigger.tenant, workflow.name),
            secretEnv: trigger.secretEnv,
            secretProblem: webhookFault(trigger, env) ?? null,
            if: trigger.if ?? null,
            event: trigger.event?.name ?? null,
          }
        : null,
    problem: orNull(problemOf(state), ({ since, count, message }) => ({ since: timeView(since), count, message })),
    firings: state.firings.map(firingView),
  };
}
