import type { Json } from '@reweave/engine';
import { schemaComplaint, wantsText } from '../values/json-schema.ts';
import { tryParseJson } from '../values/json-values.ts';

/** Nothing if the bytes are not text in this charset, or no such charset is known. A part may end inside a character. */
export function decode(
  bytes: Uint8Array,
  charset = 'utf-8',
  { fatal = true, isWhole = true } = {},
): string | undefined {
  try {
    const decoder = new TextDecoder(charset, { fatal });
    // Unless it streams, Node 20 reads windows-1252 as ISO-8859-1, which has no euro sign and no curly quotes.
    return decoder.decode(bytes, { stream: true }) + (isWhole ? decoder.decode() : '');
  } catch {
    return undefined;
  }
}

/** An object or a list is parsed. Anything else is text, unless the schema wants what the text spells, as with `42`. */
export function readOutput(text: string, schema: Json | undefined): Json {
  const parsed = wantsText(schema) ? undefined : tryParseJson(text.trim());
  if (parsed === undefined) return text;
  if (typeof parsed === 'object' && parsed !== null) return parsed;
  return schema !== undefined && schemaComplaint(schema, text, 'output') ? parsed : text;
}
