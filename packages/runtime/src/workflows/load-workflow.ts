import type { Workflow } from '@reweave/engine';
import type { Functions } from '../actions/given-functions.ts';
import { Problems } from '../files/problems.ts';
import { findLocalModel } from '../providers/ollama.ts';
import type { Settings } from '../settings/settings.ts';
import { buildWorkflow, type Draft, type Origin, readDraft } from './build-workflow.ts';
import { checkExports } from './check-exports.ts';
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
export async function loadWorkflow(file: string, settings: Settings): Promise<Workflow> {
  return (await buildToRun(await readDraft(file, settings), settings)).workflow;
}

/** The same for a definition in the file's form. */
export async function parseWorkflow(definition: unknown, origin: Origin, settings: Settings): Promise<Workflow> {
  return (await parseDefinition(definition, origin, settings)).workflow;
}

/** The same, with the plain functions that it holds. */
export function parseDefinition(definition: unknown, origin: Origin, settings: Settings): Promise<Defined> {
  return buildToRun({ definition, origin, problems: new Problems({ name: origin.name }) }, settings);
}

/**
 * Validates a workflow file with no need of a key or a server. It also looks into modules, which a run does not pin, and
 * which can be mended while it waits.
 */
export async function inspectWorkflow(file: string, settings: Settings): Promise<Inspection> {
  const { workflow, reading } = await buildWorkflow(await readDraft(file, settings), settings);
  await checkExports(reading);
  if (reading.problems.any) throw reading.problems.toError();
  return {
    workflow,
    notes: [...notesOf(reading), ...webhookNotes(workflow, settings)],
    models: [...reading.models.keys()],
    lacksModel: !!reading.modelless,
  };
}

async function buildToRun(draft: Draft, settings: Settings): Promise<Defined> {
  const { workflow, reading } = await buildWorkflow(draft, settings);
  // Ollama is asked only when a node has no other model.
  const local = reading.modelless && (await findLocalModel(settings));
  if (local && 'model' in local) return buildToRun(draft, { ...settings, fallback: [local.model] });
  for (const [at, message] of lacksOf(reading, local?.lack)) draft.problems.add(at, message);
  if (draft.problems.any) throw draft.problems.toError();
  return { workflow, functions: reading.plainFunctions };
}
