import { type Json, ReweaveError, stringifyJson } from '@reweave/engine';
import { sha256 } from '../store/chain.ts';
import type { Row, Store } from '../store/index.ts';
import type { Letter } from '../store/letters-to-replay.ts';
import { countItems } from '../store/replay-items.ts';
import { addJob, latestJobWithPlan, readJob } from '../store/replay-jobs.ts';
import { acceptNewInput } from './new-input.ts';
import { digestOfPlans, itemsOf } from './preview.ts';
import { type ReplayRequest, rateOf, selectLetters } from './request.ts';
import type { ReplayServices } from './services.ts';

export type ReplayStatus = 'RUNNING' | 'COMPLETED' | 'CANCELLED' | 'STOPPED';

export interface ReplayJob {
  id: string;
  status: ReplayStatus;
  total: number;
  succeeded: number;
  failed: number;
  /** Those that a replay could not help, and those left when the job was cancelled or stopped. */
  skipped: number;
  /** Started and not ended. */
  running: number;
  /** Those of `running` that wait for a person. */
  waiting: number;
  perSecond: number;
  startedBy: string;
  startedAt: number;
  finishedAt?: number;
  stopReason?: string;
  /** Those of its letters, with null for a letter of none. Absent for a job of format 1. */
  workflows?: (string | null)[];
}

export async function replayJobs(store: Store, rows: Row.Replay[]): Promise<ReplayJob[]> {
  const groups = await countItems(
    store,
    rows.map(({ id }) => id),
  );
  return rows.map(({ id, status, perSecond, startedBy, startedAt, finishedAt, stopReason, workflows }) => {
    const own = groups.filter(({ replayId }) => replayId === id);
    const count = (...statuses: string[]): number =>
      own.reduce((sum, group) => sum + (statuses.length === 0 || statuses.includes(group.status) ? group.count : 0), 0);
    return {
      id,
      status: status as ReplayStatus,
      total: count(),
      succeeded: count('SUCCEEDED'),
      failed: count('FAILED'),
      skipped: count('SKIPPED'),
      running: count('STARTING', 'RUNNING', 'WAITING'),
      waiting: count('WAITING'),
      perSecond,
      startedBy,
      startedAt,
      finishedAt: finishedAt ?? undefined,
      stopReason: stopReason ?? undefined,
      workflows: workflows === null ? undefined : JSON.parse(workflows),
    };
  });
}

export async function findJob(store: Store, id: string): Promise<ReplayJob | undefined> {
  const row = await readJob(store, id);
  return row ? (await replayJobs(store, [row]))[0] : undefined;
}

export async function getJob(store: Store, id: string): Promise<ReplayJob> {
  const job = await findJob(store, id);
  if (!job) throw new ReweaveError('NOT_FOUND', `There is no replay ${id}.`);
  return job;
}

/** Each letter's plan, by its id. */
async function plansOf(services: ReplayServices, letters: Letter[], input?: Json): Promise<Map<string, string>> {
  const plans = new Map<string, string>();
  for await (const { letterId, plan } of itemsOf(services, letters, input)) plans.set(letterId, plan);
  return plans;
}

/** A request that is sent again is out of date through its own job, which it gets. */
async function jobFor(store: Store, plan: string): Promise<string> {
  const id = await latestJobWithPlan(store, plan);
  if (id) return id;
  throw new ReweaveError(
    'CONFLICT',
    'The dead letters, or what a replay would do with them, have changed since the preview. Nothing was started. Read the new preview first.',
  );
}

/** Stores a job and gives its id, or that of the job which is doing, or has done, just this. */
export async function createJob(services: ReplayServices, request: ReplayRequest): Promise<string> {
  const { database, changes } = services.store;
  const perSecond = rateOf(request);
  services.workflows.forgetBefore(Infinity);
  const letters = await selectLetters(services.store, request);
  const edited = request.input === undefined ? undefined : await acceptNewInput(services, letters, request.input);
  const { plan = null } = request;
  const plans = plan === null ? undefined : await plansOf(services, letters, edited);
  if (plan !== null && plans && digestOfPlans(plans) !== plan) return jobFor(services.store, plan);
  const input = edited === undefined ? null : stringifyJson(edited);
  const liveKey = sha256(stringifyJson([letters.map(({ id }) => id).sort(), input]));
  const workflows = JSON.stringify([...new Set(letters.map(({ workflow }) => workflow))].sort());
  const job = { liveKey, startedBy: request.by ?? 'reweave', perSecond, input, plan, workflows };
  const id = await addJob(
    database,
    job,
    letters.map(({ id }) => ({ letterId: id, plan: plans?.get(id) ?? null })),
  );
  changes.publish({ topic: 'replay', id });
  return id;
}
