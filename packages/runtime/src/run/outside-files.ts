// How files get into a run from outside. Any other `$file` in what it is given stays plain data, which no step can read.
import { isJsonObject, type Json, type JsonObject, type Request, refuseInput, type Workflow } from '@reweave/engine';
import { quote } from '../files/wording.ts';
import { Files, uploadsOf } from '../store/files.ts';
import { filesIn, shareFiles, withTrueFiles } from '../values/file-values.ts';
import { toJson } from '../values/json-values.ts';
import { lookUp, resolve, revealed } from '../values/references.ts';
import { upload } from '../values/uploads.ts';
import { acceptInput } from '../workflows/input.ts';
import type { StartOptions } from './runs.ts';
import type { RunServices } from './services.ts';

type Services = Pick<RunServices, 'store' | 'settings'>;

/** One file is a list too, where the schema asks for one. */
async function withAttached(
  { files, settings }: { files: Files } & Pick<Services, 'settings'>,
  runId: string,
  workflow: Workflow,
  input: Json,
  attached: NonNullable<StartOptions['files']>,
): Promise<JsonObject> {
  if (!isJsonObject(input)) refuseInput('Files go in under names, so the input has to be an object.');
  const taken = Object.keys(attached).find((key) => Object.hasOwn(input, key));
  if (taken !== undefined) refuseInput(`The input has ${quote(taken)} already, and a file is given that name too.`);
  const entries: [string, Json][] = [];
  for (const [key, given] of Object.entries(attached)) {
    const stored: Json[] = [];
    for (const each of [given].flat()) stored.push(await upload({ files, settings }, runId, each));
    const isList = Array.isArray(given) || Object(workflow.input).properties?.[key]?.type === 'array';
    entries.push([key, isList ? stored : (stored[0] as Json)]);
  }
  return { ...input, ...Object.fromEntries(entries) };
}

/**
 * The stored form of a new run's input. The run is first given the files that it may have: those that come with it,
 * its starter's uploads, and those of the run that it replays. If it is not stored after all, upkeep takes them back.
 */
export async function acceptStart(
  { store, settings }: Services,
  runId: string,
  workflow: Workflow,
  { input: given, files: attached = {}, uploadedBy, replay }: StartOptions,
): Promise<Json> {
  const isAttached = Object.keys(attached).length > 0;
  if (!isAttached && !replay && filesIn(given).length === 0) return acceptInput(workflow, given, settings);
  const files = new Files(store.database, settings.limits);
  // A replay's input is in its stored form already.
  let input = toJson((replay ? revealed(given, settings) : given) ?? {}, 'The input', settings.limits);
  if (isAttached) input = await withAttached({ files, settings }, runId, workflow, input, attached);
  if (replay) {
    const kept = resolve(replay.prior, (reference) => lookUp(reference, settings));
    for (const from of new Set([replay.of, replay.rerun?.of ?? replay.of]))
      await shareFiles(files, from, runId, [input, kept]);
  }
  if (uploadedBy !== undefined) await shareFiles(files, uploadsOf(uploadedBy), runId, input);
  // The schema may ask for a type or a size, and must be met by the true one.
  return acceptInput(workflow, await withTrueFiles(files, runId, input), settings);
}

/** A person's decision may name what they have uploaded. */
export async function acceptRequest({ store, settings }: Services, runId: string, request: Request): Promise<void> {
  if (request.type !== 'resolve' || filesIn(request.decision).length === 0) return;
  const { decision } = request;
  await shareFiles(new Files(store.database, settings.limits), uploadsOf(decision.by), runId, decision);
}
