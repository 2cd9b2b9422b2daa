// A skill's `input`: the JSON Schema of what a model, a node or an approver gives it.
import { type Failure, isJsonObject, type Json, type JsonObject, type Method, type NodeSpec } from '@reweave/engine';
import type { FieldPath } from '../files/problems.ts';
import { quote, suggest } from '../files/wording.ts';
import { isTemplate } from '../templates/compile.ts';
import { schemaComplaint, schemaFault } from '../values/json-schema.ts';
import { holds } from '../values/references.ts';
import type { Reading } from './reading.ts';
import { closedFields, requiredFields, shapeOf } from './shapes.ts';

export function propertiesOf(input: Json | undefined): JsonObject {
  return isJsonObject(input) && isJsonObject(input.properties) ? input.properties : {};
}

/** The schema, if it can be used. */
export function readSkillInput(input: Json | undefined, at: FieldPath, { problems }: Reading): JsonObject | undefined {
  if (input === undefined) return undefined;
  const fault = schemaFault(input);
  if (!fault && isJsonObject(input) && (input.type ?? 'object') === 'object') return input;
  problems.add(
    [...at, 'input'],
    fault
      ? `This is not a valid JSON Schema: ${fault}`
      : 'Arguments are a mapping, so input starts with { type: object, properties: … }.',
  );
  return undefined;
}

/** What it has against each of these values by itself, whatever the others are. */
export function complaintOfFields({ input }: Method, values: JsonObject): string | undefined {
  const { $schema, $defs, definitions } = input ?? {};
  const around = Object.entries({ $schema, $defs, definitions }).filter(([, value]) => value !== undefined);
  return input && schemaComplaint({ ...Object.fromEntries(around), properties: propertiesOf(input) }, values, 'with');
}

/** What can be told of a node's `with` before its templates are rendered. */
export function checkArguments(method: Method, given: JsonObject, at: FieldPath, { problems }: Reading): void {
  if (!method.input) return;
  const shape = shapeOf(method.input);
  const [skill, fields] = [quote(method.skill ?? ''), closedFields(shape)];
  for (const key of requiredFields(shape).filter((name) => !Object.hasOwn({ ...method.with, ...given }, name)))
    problems.add([...at, 'with'], `The skill ${skill} requires ${quote(key)}. Give it under with.`);
  for (const [key, value] of Object.entries(given)) {
    const where = [...at, 'with', key];
    const complaint = holds(value, isTemplate) ? undefined : complaintOfFields(method, { [key]: value });
    if (fields && !fields.includes(key) && !Object.hasOwn(method.with ?? {}, key))
      problems.add(where, () => `The skill ${skill} takes no ${quote(key)}.${suggest(key, fields)}`);
    else if (complaint) problems.add(where, `The skill ${skill} cannot take this: ${complaint}.`);
  }
}

/** The skill's own keys count only where its schema speaks of them. A part has only a piece of what was checked whole. */
export function refusalOfArguments({ method, role }: NodeSpec, given: JsonObject): Failure | undefined {
  if (!method.input || role?.type === 'part') return undefined;
  const isChecked = ([key]: [string, Json]): boolean =>
    !Object.hasOwn(method.with ?? {}, key) || Object.hasOwn(propertiesOf(method.input), key);
  const complaint = schemaComplaint(method.input, Object.fromEntries(Object.entries(given).filter(isChecked)), 'with');
  if (!complaint) return undefined;
  return {
    kind: 'INVALID_REQUEST',
    message: `The arguments do not fit the skill's input: ${complaint}.`,
    didNothing: true,
  };
}
