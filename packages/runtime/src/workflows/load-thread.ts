// The thread that `heavy-files.ts` starts for one job.
import { parentPort, workerData } from 'node:worker_threads';
import { ReweaveError } from '@reweave/engine';
import { toParts } from '../values/json-parts.ts';
import { nameIn } from './find-workflow.ts';
import { type FileJob, type FileJobReply, IN_PLACE } from './heavy-files.ts';
import { inspectWorkflow, loadWorkflow } from './load-workflow.ts';
import { secretsIn } from './webhook-secrets.ts';

const TASKS = { load: loadWorkflow, inspect: inspectWorkflow, name: nameIn, secrets: secretsIn };

const { task, file, settings }: FileJob = workerData;
const send = (message: FileJobReply): void => parentPort?.postMessage(message);
try {
  for (const part of toParts(await TASKS[task](file, settings, IN_PLACE.always))) send(part);
} catch (error) {
  if (!(error instanceof ReweaveError)) throw error;
  send({ code: error.code, message: error.message });
}
