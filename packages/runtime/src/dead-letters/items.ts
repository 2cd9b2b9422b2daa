// One letter's way through a job. Each step may be repeated, by this process or another, with the same result.

import { isDeepStrictEqual } from 'node:util';
import {
  type DeadLetter,
  type Escalation,
  fingerprint,
  gist,
  isFinished,
  type Json,
  parseJson,
  type RunStatus,
  type Workflow,
} from '@reweave/engine';
import { QueueFull } from '../run/runs.ts';
import { openEscalationOf } from '../store/incidents.ts';
import { isUnavailable, type Row, type Store } from '../store/index.ts';
import { findLetter, lastUnrecovered, markRecovered } from '../store/letters-to-replay.ts';
import { lineageOf, replayKey } from '../store/lineage.ts';
import { hasItemForRun } from '../store/replay-items.ts';
import { storedSource } from '../store/runs.ts';
import { keepHidden } from '../values/references.ts';
import { acceptStoredInput } from '../workflows/input.ts';
import { planRun, stepFor, stuckNodes } from './plan.ts';
import { itemOf } from './preview.ts';
import type { ReplayServices } from './services.ts';

export interface Progress {
  status: 'PENDING' | 'RUNNING' | 'WAITING' | 'SUCCEEDED' | 'FAILED' | 'SKIPPED';
  runId?: string;
  message?: string;
  fingerprint?: string;
}

/** The run must first finish its undos, or the process has too many runs waiting. */
const NOT_YET: Progress = { status: 'PENDING' };

/** One item's error is its own, and must not hold up the job. */
export function failedBy(error: unknown): Progress {
  if (isUnavailable(error)) throw error;
  const { message } = error as Error;
  return { status: 'FAILED', message, fingerprint: fingerprint(gist(message)) };
}

function inputOf(job: Row.Replay): Json | undefined {
  return job.input === null ? undefined : parseJson(job.input);
}

async function startRun(services: ReplayServices, job: Row.Replay, runId: string): Promise<Progress> {
  const { state, workflow, input, prior } = await planRun(services, runId, inputOf(job));
  if (!isFinished(state.head.status)) return NOT_YET;
  const by = { startedBy: job.startedBy, uploadedBy: job.startedBy };
  const options = { input, idempotencyKey: replayKey(runId), ...by, replay: { of: runId, prior } };
  try {
    return { status: 'RUNNING', runId: await services.runs.start(workflow, options) };
  } catch (error) {
    if (error instanceof QueueFull) return NOT_YET;
    throw error;
  }
}

async function startUndos({ store, runs }: ReplayServices, job: Row.Replay, runId: string): Promise<Progress> {
  const records = await store.ledger.read(runId);
  const { status = 'FAILED', finishedAt = 0 } = records?.head ?? {};
  if (status !== 'COMPENSATING' && !isFinished(status)) return { status: 'SKIPPED', message: 'Its run has not ended.' };
  if (status === 'COMPENSATING') return NOT_YET;
  // Another of the run's letters may have had its undos tried for this job already.
  const tried = finishedAt > job.startedAt && (await hasItemForRun(store, job.id, runId));
  if (records && !tried && stuckNodes(records).length > 0)
    await runs.request(runId, { type: 'compensate', by: job.startedBy });
  return { status: 'RUNNING', runId };
}

async function follow({ store, settings }: ReplayServices, job: Row.Replay, runId: string): Promise<Progress> {
  const edited = inputOf(job);
  const source = edited !== undefined && (await storedSource(store.database, runId));
  if (!source) return { status: 'RUNNING', runId };
  // The run's input has had its defaults filled in, and its masks given back what they hid.
  const [workflow, input] = [parseJson<Workflow>(source.workflow), parseJson<Json>(source.input)];
  if (isDeepStrictEqual(await acceptStoredInput(workflow, keepHidden(edited, input), settings), input))
    return { status: 'RUNNING', runId };
  return { status: 'SKIPPED', message: `Run ${runId} already replays it, with another input.` };
}

export async function startItem(
  services: ReplayServices,
  job: Row.Replay,
  { letterId, plan }: Pick<Row.ReplayItem, 'letterId' | 'plan'>,
): Promise<Progress> {
  const letter = await findLetter(services.store, letterId);
  if (!letter || letter.recovered) return { status: 'SUCCEEDED', message: 'It was already recovered.' };
  const step = await stepFor(services.store, letter, job.startedAt);
  if (step.type === 'skip') return { status: 'SKIPPED', message: step.reason };
  services.workflows.forgetBefore(job.startedAt);
  // A job may last hours, in which a workflow's file can be edited.
  if (plan !== null && step.type !== 'follow' && (await itemOf(services, letter, step, inputOf(job))).plan !== plan)
    return { status: 'SKIPPED', message: 'What its replay would do has changed since the preview.' };
  return { run: startRun, compensate: startUndos, follow }[step.type](services, job, step.runId);
}

async function recover(store: Store, runIds: string[], undos: boolean): Promise<Progress> {
  await markRecovered(store, runIds, undos);
  return { status: 'SUCCEEDED' };
}

async function failureOf(store: Store, runId: string, undos: boolean): Promise<Progress> {
  const letter = await lastUnrecovered(store, runId, undos);
  const message = letter ? parseJson<DeadLetter>(letter.record).message : `Run ${runId} did not complete.`;
  return { status: 'FAILED', message, fingerprint: letter?.fingerprint };
}

/** A replay that meets the old failure seldom fails: it pauses and asks a person. */
async function waitOf(store: Store, runId: string): Promise<Progress> {
  const row = await openEscalationOf(store, runId);
  const escalation = row && parseJson<Escalation>(row.record);
  return {
    status: 'WAITING',
    message: escalation?.summary,
    fingerprint: row?.kind === 'APPROVAL' ? undefined : escalation?.fingerprint,
  };
}

/** What has become of an item whose run now has this status. It marks the letters that are recovered by that. */
export async function judgeItem(
  store: Store,
  runId: string,
  status: RunStatus | null,
  undos: boolean,
): Promise<Progress> {
  if (!status) return { status: 'FAILED', message: `Run ${runId} is gone.` };
  if (status === 'PAUSED') return waitOf(store, runId);
  if (!isFinished(status)) return { status: 'RUNNING' };
  if (undos) {
    const records = await store.ledger.read(runId);
    if (records && !isFinished(records.head.status)) return { status: 'RUNNING' };
    return records && stuckNodes(records).length === 0 ? recover(store, [runId], true) : failureOf(store, runId, true);
  }
  if (status !== 'COMPLETED') return failureOf(store, runId, false);
  return recover(
    store,
    (await lineageOf(store.database, runId)).map(({ id }) => id),
    false,
  );
}
