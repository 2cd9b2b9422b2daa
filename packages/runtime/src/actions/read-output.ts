import type { Json } from '@reweave/engine';
import { schemaComplaint, wantsText } from '../values/json-schema.ts';
import { tryParseJson } from '../values/json-values.ts';

/** An object or a list is parsed. Anything else is text, unless the schema wants what the text spells, as with `42`. */
export function readOutput(text: string, schema: Json | undefined): Json {
  const parsed = wantsText(schema) ? undefined : tryParseJson(text.trim());
  if (parsed === undefined) return text;
  if (typeof parsed === 'object' && parsed !== null) return parsed;
  return schema !== undefined && schemaComplaint(schema, text, 'output') ? parsed : text;
}
