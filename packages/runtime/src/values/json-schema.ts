import { createRequire } from 'node:module';
import { isJsonObject, type Json } from '@reweave/engine';
import type { Ajv, ErrorObject, Options, ValidateFunction } from 'ajv';
import { clip, messageOf, suggest } from '../files/wording.ts';
import { boundedCache } from './bounded-cache.ts';

const MOST_COMPLAINTS = 8;
/** Of a longer value only the first fault is found, as a list of them all could be many times its size. */
const LONGEST_SEARCHED = 100_000;
const OPTIONS: Options = {
  ownProperties: true,
  addUsedSchema: false,
  validateFormats: false,
  strictTypes: false,
  strictTuples: false,
  allowMatchingProperties: true,
  keywords: ['example'],
  logger: false,
};

interface Compiler {
  ajvFor(schema: Json): Ajv;
  compile(schemaText: string): ValidateFunction;
}

function compiler(options: Options): Compiler {
  // Loaded when first needed: much of a small run's time would otherwise go to it.
  const load = boundedCache(
    3,
    (module): Ajv => new (createRequire(import.meta.url)(module))({ ...OPTIONS, ...options }),
  );
  const ajvFor = (schema: Json): Ajv => {
    const draft = isJsonObject(schema) ? String(schema.$schema) : '';
    if (/draft-0\d/.test(draft)) return load('ajv');
    return load(draft.includes('2019-09') ? 'ajv/dist/2019' : 'ajv/dist/2020');
  };
  const compile = boundedCache(2000, (text): ValidateFunction => {
    const schema = JSON.parse(text);
    const ajv = ajvFor(schema);
    if (!isJsonObject(schema)) return ajv.compile(schema);
    // The draft has picked the validator, and a validator that answers with a promise would pass everything.
    const { $schema, $async, ...plain } = schema;
    try {
      return ajv.compile(plain);
    } finally {
      ajv.removeSchema(plain);
    }
  });
  return { ajvFor, compile };
}

const firstFault = compiler({});
const everyFault = compiler({ allErrors: true, validateSchema: false });

/** Why this is not a usable JSON Schema, if it is not. */
export function schemaFault(schema: Json): string | undefined {
  if (!isJsonObject(schema) && typeof schema !== 'boolean') return 'a schema is a mapping, as in { type: object }.';
  try {
    firstFault.compile(JSON.stringify(schema));
    return undefined;
  } catch (error) {
    const ajv = firstFault.ajvFor(schema);
    const keyword = /unknown keyword: "(.*)"/.exec(messageOf(error))?.[1];
    if (keyword) return `unknown keyword "${keyword}".${suggest(keyword, Object.keys(ajv.RULES.keywords))}`;
    const [first] = messageOf(error).startsWith('schema is invalid') ? (ajv.errors ?? []) : [];
    return `${first ? describe(first, 'schema') : clip(messageOf(error), 300)}.`;
  }
}

/** The first few things that are wrong with the value, in words that its maker can act on. `name` is its root. */
export function schemaProblems(schema: Json, value: Json, name: string): string[] {
  const text = JSON.stringify(schema);
  if (firstFault.compile(text)(value)) return [];
  const validate = (JSON.stringify(value).length > LONGEST_SEARCHED ? firstFault : everyFault).compile(text);
  const errors = validate(value) ? [] : (validate.errors ?? []);
  const problems = errors.slice(0, MOST_COMPLAINTS).map((error) => describe(error, name));
  return errors.length > MOST_COMPLAINTS ? [...problems, `and ${errors.length - MOST_COMPLAINTS} more`] : problems;
}

/** The same in one sentence, or nothing if the value fits. */
export function schemaComplaint(schema: Json, value: Json, name: string): string | undefined {
  return schemaProblems(schema, value, name).join('; ') || undefined;
}

function describe({ instancePath, message, params }: ErrorObject, name: string): string {
  const detail = params.allowedValues ?? params.allowedValue ?? params.additionalProperty ?? params.unevaluatedProperty;
  const where = name + instancePath.replaceAll('/', '.');
  return clip(`${where} ${message}${detail === undefined ? '' : `: ${JSON.stringify(detail)}`}`, 400);
}

export function wantsText(schema: Json | undefined): boolean {
  return isJsonObject(schema) && schema.type === 'string';
}
