import { type Json, parseJson, ReweaveError, type Workflow } from '@reweave/engine';
import { json } from '../files/fields.ts';
import { readDocument } from '../files/read-document.ts';
import { readText } from '../files/read-text.ts';
import { messageOf } from '../files/wording.ts';
import type { Settings } from '../settings/settings.ts';
import { schemaComplaint } from '../values/json-schema.ts';
import { checkNesting, toJson, tooLarge, type ValueLimits } from '../values/json-values.ts';
import { type Redactor, redactorFor } from '../values/redactor.ts';
import { revealed } from '../values/references.ts';
import { withDefaults } from '../values/schema/defaults.ts';

/** Reads a run's input from JSON text, or from a JSON or YAML file. */
export async function readInput(source: { text: string } | { file: string }, limits: ValueLimits): Promise<Json> {
  if ('text' in source) return parseInput(source.text, 'The input', limits);
  const limit = { bytes: limits.valueBytes, setting: 'limits.valueBytes' };
  if (!/\.ya?ml$/i.test(source.file)) return parseInput(await readText(source.file, limit), source.file, limits);
  const { value, problems } = await readDocument(source.file, limit);
  const input = problems.parse(json, value);
  if (problems.any) throw problems.toError();
  return toJson(input, source.file, limits);
}

export function parseInput(text: string, what: string, limits: ValueLimits): Json {
  if (Buffer.byteLength(text) > limits.valueBytes) throw tooLarge(what, limits);
  let input: Json;
  try {
    input = parseJson(text.trim());
  } catch (error) {
    const cause = text.trim() === '' ? 'it is empty' : messageOf(error).replace(/\s+/g, ' ');
    throw new ReweaveError('BAD_USER_INPUT', `${what} is not JSON: ${cause}. Write it as in {"name": "value"}.`);
  }
  checkNesting(input, what, limits);
  return input;
}

/** The stored form of an input, which is within the limits and fits the schema. No input is `{}`. */
export async function acceptInput(workflow: Workflow, input: unknown, settings: Settings): Promise<Json> {
  const redactor = redactorFor(workflow, settings);
  return redactor.json(fittingInput(workflow, toJson(input ?? {}, 'The input', settings.limits), redactor));
}

/** With its schema's defaults. It throws if it does not fit. */
export function fittingInput(workflow: Workflow, input: Json, redactor: Redactor): Json {
  const value = withDefaults(workflow.input, input);
  const complaint = workflow.input === undefined ? undefined : schemaComplaint(workflow.input, value, 'input');
  if (!complaint) return value;
  const message = `The input does not fit the schema of ${workflow.name}: ${redactor.text(complaint)}.`;
  throw new ReweaveError('BAD_USER_INPUT', message);
}

/** As `acceptInput`, for an input that is in its stored form already, as a replay's is. */
export async function acceptStoredInput(workflow: Workflow, stored: unknown, settings: Settings): Promise<Json> {
  return acceptInput(workflow, revealed(stored, settings), settings);
}
