import { parseJson, stringifyJson, type Workflow } from '@reweave/engine';
import type { Functions } from '../actions/given-functions.ts';
import { Problems } from '../files/problems.ts';
import { findLocalModel } from '../providers/ollama.ts';
import type { Settings } from '../settings/settings.ts';
import { buildWorkflow, type Draft, type Origin, readDraft } from './build-workflow.ts';
import { checkExports } from './check-exports.ts';
import { IN_PLACE, inPlaceOrInThread } from './heavy-files.ts';
import { lacksOf, type Note, notesOf, webhookNotes } from './readiness.ts';

/** A workflow that is valid, though this machine may lack what it takes to run it. */
export interface Inspection {
  workflow: Workflow;
  notes: Note[];
  /** Those that its actions name. */
  models: string[];
  /** An action names no model, and neither the settings nor a key gives it one. */
  lacksModel: boolean;
}

export interface Defined {
  workflow: Workflow;
  functions: Functions;
}

/** Reads and validates a workflow file, ready to run. A `ReweaveError` lists its problems, one a line. */
export function loadWorkflow(file: string, settings: Settings, inPlace = IN_PLACE.starting): Promise<Workflow> {
  return inPlaceOrInThread({ task: 'load', file, settings }, inPlace, async (most) => {
    return (await buildToRun(await readDraft(file, settings, most), settings, most)).workflow;
  });
}

/** The same for a definition in the file's form. */
export async function parseWorkflow(definition: unknown, origin: Origin, settings: Settings): Promise<Workflow> {
  return (await parseDefinition(definition, origin, settings)).workflow;
}

/** The same, with the plain functions that it holds. */
export async function parseDefinition(definition: unknown, origin: Origin, settings: Settings): Promise<Defined> {
  const draft = { definition, origin, problems: new Problems({ name: origin.name }) };
  const { workflow, functions } = await buildToRun(draft, settings, IN_PLACE.always);
  // It shares values with the definition, which the program may go on to change.
  return { workflow: parseJson<Workflow>(stringifyJson(workflow)), functions };
}

/**
 * Validates a workflow file with no need of a key or a server. It also looks into modules, which a run does not pin, and
 * which can be mended while it waits.
 */
export function inspectWorkflow(file: string, settings: Settings, inPlace = IN_PLACE.starting): Promise<Inspection> {
  return inPlaceOrInThread({ task: 'inspect', file, settings }, inPlace, (most) => inspect(file, settings, most));
}

async function inspect(file: string, settings: Settings, inPlace: number): Promise<Inspection> {
  const { workflow, reading } = await buildWorkflow(await readDraft(file, settings, inPlace), settings, inPlace);
  await checkExports(reading);
  if (reading.problems.any) throw reading.problems.toError();
  return {
    workflow,
    notes: [...notesOf(reading), ...webhookNotes(workflow, settings)],
    models: [...reading.models.keys()],
    lacksModel: !!reading.modelless,
  };
}

async function buildToRun(draft: Draft, settings: Settings, inPlace: number): Promise<Defined> {
  const { workflow, reading } = await buildWorkflow(draft, settings, inPlace);
  // Ollama is asked only when a node has no other model.
  const local = reading.modelless && (await findLocalModel(settings));
  if (local && 'model' in local) return buildToRun(draft, { ...settings, fallback: [local.model] }, inPlace);
  for (const [at, message] of lacksOf(reading, local?.lack)) draft.problems.add(at, message);
  if (draft.problems.any) throw draft.problems.toError();
  return { workflow, functions: reading.plainFunctions };
}
