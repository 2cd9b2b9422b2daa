import { createRequire } from 'node:module';
import { isJsonObject, type Json, type JsonObject, parseJson, stringifyJson } from '@reweave/engine';
import type { Ajv, AnySchema, ErrorObject, Options, ValidateFunction } from 'ajv';
import { clip, messageOf, quote, suggest } from '../../files/wording.ts';
import { boundedCache } from '../bounded-cache.ts';
import { ANNOTATIONS, draftOf, standardise, subschemas } from './dialects.ts';
import { type DataContext, EXACT_KEYWORDS, withDoubles } from './exact.ts';
import { inBoundedTime, matcherOf } from './patterns.ts';
import { isPlain } from './plain.ts';

const require = createRequire(import.meta.url);
const ROOT = 'reweave:schema';
const MOST_COMPILED = 2000;
/** A bound on time has a cost, which the formats that cannot backtrack far are spared. */
const MATCHES_TEXT = /"pattern(Properties)?":|"format":"(?!date|time|uuid|int|float|double)/;

/** The validator reports here what its strict mode would refuse. */
function refuseUnlessExtension(message: unknown): void {
  if (/^strict mode: (?!unknown keyword: "x-)/i.test(String(message))) throw new Error(String(message));
}

const OPTIONS: Options = {
  ownProperties: true,
  strictSchema: 'log',
  strictTypes: false,
  strictTuples: false,
  allowMatchingProperties: true,
  keywords: ANNOTATIONS,
  code: { regExp: matcherOf },
  logger: { log() {}, warn: refuseUnlessExtension, error() {} },
};

/** One thing that is wrong with a value. It has no keyword if the check could not be finished. */
export type Violation = Pick<ErrorObject, 'instancePath' | 'message' | 'params'> & { keyword?: string };

/** What is wrong with a value, if anything. */
export type Validator = (value: Json) => Violation[];

export function describeFault({ instancePath, message, params }: Violation, name: string): string {
  const detail = params.additionalProperty ?? params.unevaluatedProperty;
  const where = name + instancePath.replaceAll('/', '.');
  return clip(`${where} ${message}${detail === undefined ? '' : `: ${stringifyJson(detail)}`}`, 400);
}

function createAjv(module: string, options: Options): Ajv {
  // Loaded when first needed: much of a small run's time would otherwise go to it.
  const ajv: Ajv = new (require(module))({ ...OPTIONS, ...options });
  const { fullFormats } = require('ajv-formats/dist/formats');
  // A time of day is mostly written with no zone, and the library's `url` refuses private hosts.
  const formats = { ...fullFormats, time: fullFormats['iso-time'], url: (text: string) => URL.canParse(text) };
  for (const name of Object.keys(formats)) ajv.addFormat(name, formats[name]);
  for (const definition of EXACT_KEYWORDS) ajv.removeKeyword(definition.keyword as string).addKeyword(definition);
  return ajv;
}

/** Generators make up formats freely, so an unknown one asks nothing, unless it is a known one misspelt. */
function dropUnknownFormats(root: Json, known: string[]): void {
  const lettersOf = (name: string): string => [...name.toLowerCase().replace(/[\s_-]/g, '')].sort().join('');
  for (const [schema] of subschemas(root)) {
    const { format } = schema;
    if (typeof format !== 'string' || known.includes(format)) continue;
    const meant = known.find((name) => lettersOf(name) === lettersOf(format));
    if (meant) throw new Error(`unknown format ${quote(format)}. Did you mean ${quote(meant)}?`);
    delete schema.format;
  }
}

function explain(error: unknown, ajv: Ajv): string {
  const keyword = /unknown keyword: "(.*)"/.exec(messageOf(error))?.[1];
  if (keyword) return `unknown keyword "${keyword}".${suggest(keyword, Object.keys(ajv.RULES.keywords))}`;
  const [first] = messageOf(error).startsWith('schema is invalid') ? (ajv.errors ?? []) : [];
  return (first ? describeFault(first, 'schema') : clip(messageOf(error), 300)).replace(/(?<!\?)$/, '.');
}

function compile(ajv: Ajv, schema: Json, pointer: string): ValidateFunction {
  try {
    standardise(schema);
    dropUnknownFormats(schema, Object.keys(ajv.formats));
    const rounded = withDoubles(schema) as AnySchema;
    if (pointer === '') return ajv.compile(rounded);
    const id = (isJsonObject(schema) && schema.$id) || ROOT;
    return ajv.addSchema(rounded, ROOT).getSchema(`${String(id).replace(/#$/, '')}#${pointer}`) as ValidateFunction;
  } catch (error) {
    throw new Error(explain(error, ajv));
  } finally {
    // The ids that one schema defines must mean nothing to the next.
    ajv.removeSchema();
  }
}

function validatorOf(validate: ValidateFunction, matchesText: boolean): Validator {
  const unchecked = (why: string): Violation[] => [
    { instancePath: '', message: `cannot be checked: ${why}`, params: {} },
  ];
  return (value) => {
    const parentData = withDoubles([value]) as Json[];
    const check = (): boolean =>
      validate(parentData[0], { parentData, parentDataProperty: 0 } as unknown as DataContext);
    try {
      const fits = matchesText ? inBoundedTime(stringifyJson(value).length, check) : check();
      if (fits === undefined) return unchecked('a pattern of the schema takes too long on it');
      return fits ? [] : (validate.errors ?? []);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      return unchecked('the schema refers to itself without end, or a text is too long for its pattern');
    }
  };
}

/** A validator keeps all the code that it has made, so it is replaced from time to time. */
function ajvPool(options: Options): (module: string, willCompile: boolean) => Ajv {
  const made = new Map<string, { ajv: Ajv; compiled: number }>();
  return (module, willCompile) => {
    let entry = made.get(module);
    if (!entry || entry.compiled >= MOST_COMPILED) entry = { ajv: createAjv(module, options), compiled: 0 };
    made.set(module, entry);
    if (willCompile) entry.compiled += 1;
    return entry.ajv;
  };
}

/** Gives the validator for a schema, or for the part of it at a pointer. That throws if the schema is not usable. */
function validators(ajvOf: ReturnType<typeof ajvPool>): (schema: Json) => (pointer?: string) => Validator {
  const byText = boundedCache(MOST_COMPILED, (text) =>
    boundedCache(1000, (pointer) => {
      const schema = parseJson(text);
      return validatorOf(compile(ajvOf(draftOf(schema), true), schema, pointer), MATCHES_TEXT.test(text));
    }),
  );
  return (schema) => {
    const byPointer = byText(stringifyJson(schema));
    return (pointer = '') => byPointer(pointer);
  };
}

const checkingAjv = ajvPool({});

export const firstFault = validators(checkingAjv);
export const everyFault = validators(ajvPool({ allErrors: true, validateSchema: false }));

/** Whether it can be told to be usable without compiling it, which takes far longer. */
export function isSurelyUsable({ $schema = '', ...schema }: JsonObject): boolean {
  if (draftOf({ $schema }) !== draftOf({})) return false;
  const ajv = checkingAjv(draftOf({}), false);
  return isPlain(schema, ajv.formats) && ajv.validateSchema(schema) === true;
}
