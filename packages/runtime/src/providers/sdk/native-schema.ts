import { holdsLongInteger, isJsonObject, type Json, type JsonObject } from '@reweave/engine';
import type { ProviderType } from '../../settings/settings.ts';

/** What the decoders behind structured output either enforce, or ignore with no harm. */
const KEYWORDS = new Set(
  `type properties required additionalProperties items enum const anyOf oneOf $ref $defs definitions $schema
  title description default examples format pattern minLength maxLength minItems maxItems uniqueItems
  minimum maximum exclusiveMinimum exclusiveMaximum multipleOf`.split(/\s+/),
);

/** llama.cpp and Ollama take only anchored patterns, misread escapes, and may crash at a look-ahead. */
const PLAIN_PATTERN = /^\^(?!.*(\(\?|\\[^.]|[*+?}]\?)).*\$$/;

function valuesOf(holder: Json | undefined): Json[] {
  return typeof holder === 'object' && holder !== null ? Object.values(holder) : [];
}

/** The schema and every schema inside it. */
function partsOf(schema: Json): Json[] {
  if (!isJsonObject(schema)) return [schema];
  const { properties, $defs, definitions, anyOf, oneOf, items, additionalProperties } = schema;
  const inner = [properties, $defs, definitions, anyOf, oneOf].flatMap(valuesOf);
  if (items !== undefined) inner.push(items);
  if (isJsonObject(additionalProperties)) inner.push(additionalProperties);
  return [schema, ...inner.flatMap(partsOf)];
}

function isPlain(part: Json): part is JsonObject {
  if (!isJsonObject(part) || !Object.keys(part).every((keyword) => KEYWORDS.has(keyword))) return false;
  const { pattern, $ref, properties, required, anyOf, oneOf } = part;
  if (typeof pattern === 'string' && !PLAIN_PATTERN.test(pattern)) return false;
  if (typeof $ref === 'string' && !/^#\/(\$defs|definitions)\/[\w.-]+$/.test($ref)) return false;
  // A decoder writes only the declared properties, and follows a choice in place of what stands beside it.
  if (!isJsonObject(properties)) return true;
  return !anyOf && !oneOf && valuesOf(required).every((name) => Object.hasOwn(properties, String(name)));
}

/** It leaves nothing to be anything: no value without a type, no list without its items, no object with other properties. */
function isClosed(part: JsonObject): boolean {
  const types = [part.type].flat();
  if (types.includes('object') || part.properties) return !!part.properties && part.additionalProperties === false;
  if (types.includes('array')) return part.items !== undefined;
  return ['type', 'enum', 'const', 'anyOf', '$ref'].some((keyword) => keyword in part);
}

function fitsStrictMode(part: JsonObject): boolean {
  const isTyped = ['type', 'anyOf', '$ref'].some((keyword) => keyword in part);
  return (
    isTyped && isClosed(part) && !part.oneOf && valuesOf(part.required).length === valuesOf(part.properties).length
  );
}

/** Whether OpenAI's strict mode takes it. Without that mode a schema guides the model, and is not enforced. */
export function isStrict(schema: Json): boolean {
  const isObject = isJsonObject(schema) && schema.type === 'object';
  return isObject && partsOf(schema).every((part) => isPlain(part) && fitsStrictMode(part));
}

/** Whether a provider's structured output takes the schema with the meaning that it has as written. */
export function takesNatively(type: ProviderType, schema: Json): boolean {
  const parts = partsOf(schema);
  if (!isJsonObject(schema) || !parts.every(isPlain) || holdsLongInteger(schema)) return false;
  switch (type) {
    case 'openai-compatible':
      return ['type', 'properties', 'enum', 'anyOf', 'oneOf', '$ref'].some((keyword) => keyword in schema);
    case 'openai':
    case 'groq':
      return schema.type === 'object' && schema.properties !== undefined;
    case 'anthropic':
      return parts.every(isClosed);
    case 'google':
      return parts.every((part) => isClosed(part) && !part.$ref);
    case 'deepseek':
      return false;
  }
}

/** The others refuse the pair, or hold every reply to the schema, so that the model could call nothing. */
export function takesSchemaWithTools(type: ProviderType): boolean {
  return type === 'openai' || type === 'anthropic';
}
