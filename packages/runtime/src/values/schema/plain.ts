import { isJsonObject, type Json, type JsonObject } from '@reweave/engine';
import { subschemas } from './dialects.ts';
import { matcherOf } from './patterns.ts';

/** The meta-schema says all that can be wrong with these, whatever stands beside them. */
const PLAIN_KEYWORDS = new Set(
  `type properties required additionalProperties items enum const minimum maximum exclusiveMinimum exclusiveMaximum
  multipleOf minLength maxLength minItems maxItems uniqueItems minProperties maxProperties anyOf allOf oneOf not
  title description default examples $defs definitions`.split(/\s+/),
);
/** Code for a far larger one may be nested too deeply to compile. */
const MOST_SUBSCHEMAS = 200;
const DEFINITION = /^#\/(\$defs|definitions)\/(\w+)$/;

function isPattern(pattern: Json): boolean {
  try {
    return typeof pattern === 'string' && !!matcherOf(pattern);
  } catch {
    return false;
  }
}

/** Whether it leads to one of the root's own definitions, and ends there. */
function isPlainReference(reference: Json, root: JsonObject): boolean {
  const [, section = '', name = ''] = DEFINITION.exec(String(reference)) ?? [];
  const definitions = root[section];
  const target = isJsonObject(definitions) && Object.hasOwn(definitions, name) ? definitions[name] : undefined;
  return isJsonObject(target) && target.$ref === undefined;
}

/** Whether it is sure to compile if it fits the newest meta-schema, as most schemas are. */
export function isPlain(root: JsonObject, formats: object): boolean {
  let count = 0;
  for (const [schema] of subschemas(root)) {
    if (++count > MOST_SUBSCHEMAS) return false;
    for (const [keyword, value] of Object.entries(schema)) {
      const isSure =
        PLAIN_KEYWORDS.has(keyword) ||
        (keyword === 'format' && Object.hasOwn(formats, String(value))) ||
        (keyword === 'pattern' && isPattern(value)) ||
        (keyword === '$ref' && isPlainReference(value, root));
      if (!isSure) return false;
    }
  }
  return true;
}
