import { isJsonObject, type Json, type JsonObject } from '@reweave/engine';

/** Keywords that generators add, and that ask nothing of a value. So does any that starts with `x-`. */
export const ANNOTATIONS = `$anchor example discriminator xml externalDocs components enumNames enumDescriptions
  markdownDescription propertyOrdering`.split(/\s+/);

const HOLD_SCHEMAS = `items prefixItems additionalItems unevaluatedItems contains additionalProperties propertyNames
  unevaluatedProperties allOf anyOf oneOf not if then else`.split(/\s+/);
const NAME_SCHEMAS = ['properties', 'patternProperties', 'dependentSchemas', 'dependencies', '$defs', 'definitions'];

/** The JSON pointer, as a URL's fragment writes it, of what lies under these keys. */
export function pointerTo(pointer: string, ...keys: (string | number)[]): string {
  const escaped = keys.map((key) => encodeURIComponent(String(key).replaceAll('~', '~0').replaceAll('/', '~1')));
  return [pointer, ...escaped].join('/');
}

/** The schema and each one inside it, with their pointers. */
export function* subschemas(schema: Json | undefined, pointer = ''): Generator<[JsonObject, string]> {
  function* under(holder: Json | undefined, at: string): Generator<[JsonObject, string]> {
    if (typeof holder !== 'object' || holder === null) return;
    for (const [key, inner] of Object.entries(holder)) yield* subschemas(inner, pointerTo(at, key));
  }
  if (!isJsonObject(schema)) return;
  yield [schema, pointer];
  for (const [key, value] of Object.entries(schema)) {
    const holds = HOLD_SCHEMAS.includes(key);
    if (NAME_SCHEMAS.includes(key) || (holds && Array.isArray(value))) yield* under(value, `${pointer}/${key}`);
    else if (holds) yield* subschemas(value, `${pointer}/${key}`);
    else if (key === 'components' && isJsonObject(value)) yield* under(value.schemas, `${pointer}/components/schemas`);
  }
}

/** The validator's module for the schema's draft. */
export function draftOf(schema: Json): string {
  const declared = isJsonObject(schema) ? schema.$schema : undefined;
  // Only the older drafts write a tuple as a list under `items`.
  if (declared === undefined)
    return [...subschemas(schema)].some(([{ items }]) => Array.isArray(items)) ? 'ajv/dist/2019' : 'ajv/dist/2020';
  if (/draft-0\d/.test(String(declared))) return 'ajv';
  return String(declared).includes('2019-09') ? 'ajv/dist/2019' : 'ajv/dist/2020';
}

/** Rewrites, in place, what OpenAPI and generators say in their own way. */
export function standardise(root: Json): void {
  fixDynamicRefs(root);
  for (const [schema] of subschemas(root)) {
    // The draft has picked the validator, and a validator that answers with a promise would pass everything.
    delete schema.$schema;
    delete schema.$async;
    if (typeof schema.id === 'string') delete schema.id;
    // Such a generator's pattern says whether a zone is needed.
    if (schema.format === 'date-time' && schema.pattern !== undefined) schema.format = 'iso-date-time';
    for (const [bound, flag] of [
      ['minimum', 'exclusiveMinimum'],
      ['maximum', 'exclusiveMaximum'],
    ] as const) {
      if (schema[flag] === true && bound in schema) schema[flag] = schema[bound] as Json;
      else if (schema[flag] === false) delete schema[flag];
    }
    if (typeof schema.nullable === 'boolean' && schema.type === undefined) admitNull(schema);
  }
}

/** The validator gets many dynamic references wrong. One that has only one possible target is a plain reference. */
function fixDynamicRefs(root: Json): void {
  const names = new Set<Json>();
  for (const [schema] of [...subschemas(root)]) {
    const { $dynamicAnchor: name, $dynamicRef: $ref } = schema;
    if (name !== undefined) {
      if (names.has(name)) throw new Error(`the $dynamicAnchor ${name} is defined twice, which is not supported`);
      names.add(name);
      schema.$anchor ??= name;
    }
    if ($ref !== undefined) schema.allOf = [schema.allOf ?? [], { $ref }].flat();
    delete schema.$dynamicAnchor;
    delete schema.$dynamicRef;
  }
}

/** The validator reads `nullable` only beside `type`, and OpenAPI also puts it beside a reference or a union. */
function admitNull(schema: JsonObject): void {
  const moved = ['$ref', 'allOf', 'anyOf', 'oneOf', 'enum'].filter((key) => schema.nullable && key in schema);
  const otherwise = Object.fromEntries(moved.map((key) => [key, schema[key] as Json]));
  for (const key of [...moved, 'nullable']) delete schema[key];
  if (moved.length > 0) schema.anyOf = [{ type: 'null' }, otherwise];
}
