import { setTimeout as sleep } from 'node:timers/promises';
import type { Loop } from '../loop.ts';
import { type DeadLetterFilter, flushLetters, type Page } from '../store/dead-letters.ts';
import { haltJob } from '../store/replay-jobs.ts';
import { toJson } from '../values/json-values.ts';
import { redactorFor } from '../values/redactor.ts';
import { CurrentWorkflows } from '../workflows/current.ts';
import { type Dismissal, dismiss } from './dismiss.ts';
import * as entries from './entries.ts';
import { createJob, findJob, getJob, type ReplayJob } from './jobs.ts';
import { preview, type ReplayPreview } from './preview.ts';
import { startReplayer } from './replayer.ts';
import type { ReplayRequest } from './request.ts';
import { isSettled } from './rest.ts';
import type { ReplayServices } from './services.ts';

const POLL_MS = 50;

/** A tenant's dead letters. Runs write their own with their commits. Refusals are `ReweaveError`s. */
export interface DeadLetters {
  /** Resolves once the entry is stored. */
  enqueue(entry: entries.NewDeadLetter): Promise<entries.DeadLetterEntry>;
  /** Oldest first. */
  readEntries(filter?: DeadLetterFilter, page?: Page): Promise<entries.DeadLetterEntry[]>;
  listUnrecoveredEntries(filter?: DeadLetterFilter, page?: Page): Promise<entries.DeadLetterEntry[]>;
  /** Removes the recovered entries of finished runs, and gives their number. */
  flush(): Promise<number>;
  /** Takes entries out of lists, counts and replays, and gives the number that were not dismissed already. */
  dismiss(ids: readonly string[], dismissal: Dismissal): Promise<number>;
  preview(request: ReplayRequest): Promise<ReplayPreview>;
  /** Resolves once the job is stored. The same request again gives the same job. */
  replay(request: ReplayRequest): Promise<ReplayJob>;
  /** Starts no more of the job. The runs that it has started go on. */
  cancel(jobId: string, by: string): Promise<ReplayJob>;
  job(id: string): Promise<ReplayJob | undefined>;
  /** Resolves once nothing is left of the job but what waits for a person. */
  settled(jobId: string): Promise<ReplayJob>;
  /** For a server: takes up stored jobs. */
  start(): void;
  close(): Promise<void>;
}

export function openDeadLetters(
  runtime: Omit<ReplayServices, 'catalog' | 'workflows'>,
  catalog?: ReplayServices['catalog'],
): DeadLetters {
  const { store, settings, runs, log } = runtime;
  const workflows = new CurrentWorkflows(settings, catalog);
  const services: ReplayServices = { store, settings, runs, log, catalog, workflows };
  let replayer: Loop | undefined;
  let closed = false;
  const driveJobs = (): void => {
    if (replayer) replayer.wake();
    else if (!closed) replayer = startReplayer(services);
  };
  return {
    async enqueue(entry) {
      const redactor = redactorFor(undefined, settings);
      return entries.enqueue(store, redactor.json(toJson(entry, 'The dead letter', settings.limits)));
    },
    readEntries: (filter, page) => entries.readEntries(store, filter, page),
    listUnrecoveredEntries: (filter, page) => entries.readEntries(store, { ...filter, recovered: false }, page),
    flush: () => flushLetters(store),
    dismiss: (ids, dismissal) => dismiss(services, ids, dismissal),
    preview: (request) => preview(services, request),
    async replay(request) {
      const id = await createJob(services, request);
      driveJobs();
      return getJob(store, id);
    },
    async cancel(id, by) {
      await haltJob(store, id, 'CANCELLED', `Cancelled by ${by}.`);
      return getJob(store, id);
    },
    job: (id) => findJob(store, id),
    async settled(id) {
      for (; ; await sleep(POLL_MS)) {
        const job = await getJob(store, id);
        if (isSettled(job) || closed) return job;
        driveJobs();
      }
    },
    start: driveJobs,
    async close() {
      closed = true;
      await replayer?.close();
    },
  };
}
