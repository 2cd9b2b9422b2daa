// Reading a large file takes seconds, and leaves much garbage. So it is done in a thread, whose memory goes with it.
import { Worker } from 'node:worker_threads';
import { type ErrorCode, ReweaveError } from '@reweave/engine';
import { Mutex } from 'async-mutex';
import type { Settings } from '../settings/settings.ts';
import { fromParts } from '../values/json-parts.ts';

/** The size, with aliases expanded, up to which a file is read in place. */
export const IN_PLACE = {
  /** It holds the event loop for some tens of milliseconds. */
  serving: 32 * 2 ** 10,
  /** Nothing else waits, so a thread only saves memory, and takes time to start. */
  starting: 2 ** 20,
  always: Number.POSITIVE_INFINITY,
};

/** V8 collects garbage sooner in a heap that has a bound. */
const HEAP_PER_BYTE = 64;
const LEAST_HEAP_MB = 1024;

/** A thread cannot run TypeScript, so only the bundle has one. */
const PROGRAM = import.meta.url.endsWith('.js') ? new URL('load-thread.js', import.meta.url) : undefined;

export interface FileJob {
  task: 'load' | 'inspect' | 'name' | 'secrets';
  file: string;
  settings: Settings;
}

/** A part of the result, or a refusal. */
export type FileJobReply = string | { code: ErrorCode; message: string };

/** Ends a reading that has met a file too large to be read in place. */
export class TooHeavy extends Error {}

const oneAtATime = new Mutex();

function partsFromThread(program: URL, job: FileJob): Promise<string[]> {
  const heapMb = Math.max(LEAST_HEAP_MB, (HEAP_PER_BYTE * job.settings.limits.workflowBytes) / 2 ** 20);
  const thread = new Worker(program, {
    workerData: job,
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: heapMb },
  });
  const parts: string[] = [];
  return new Promise((resolve, reject) => {
    thread.on('message', (message: FileJobReply) => {
      if (typeof message === 'string') parts.push(message);
      else reject(new ReweaveError(message.code, message.message));
    });
    thread.on('error', (error: NodeJS.ErrnoException) => {
      const message = `${job.file}: reading it takes more than ${heapMb} MiB of memory. Make its largest template or schema smaller.`;
      reject(error.code === 'ERR_WORKER_OUT_OF_MEMORY' ? new ReweaveError('LIMIT_EXCEEDED', message) : error);
    });
    thread.on('exit', () => resolve(parts));
  });
}

/** What `read` gives. If that meets a file over `inPlace`, a thread does the same job instead. */
export async function inPlaceOrInThread<T>(
  job: FileJob,
  inPlace: number,
  read: (inPlace: number) => Promise<T>,
): Promise<T> {
  if (!PROGRAM) return read(IN_PLACE.always);
  try {
    return await read(inPlace);
  } catch (error) {
    if (!(error instanceof TooHeavy)) throw error;
    return oneAtATime.runExclusive(async () => (await fromParts(await partsFromThread(PROGRAM, job))) as T);
  }
}
