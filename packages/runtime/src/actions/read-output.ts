import type { Failure, Json } from '@reweave/engine';
import { schemaComplaint, wantsText } from '../values/json-schema.ts';
import { tryParseJson } from '../values/json-values.ts';

/** Nothing if the bytes are not text in this charset, or no such charset is known. */
export function decode(bytes: Uint8Array, charset = 'utf-8', fatal = true): string | undefined {
  try {
    const decoder = new TextDecoder(charset, { fatal });
    // Unless it streams, Node 20 reads windows-1252 as ISO-8859-1, which has no euro sign and no curly quotes.
    return decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch {
    return undefined;
  }
}

/** For an action that has done its work, and whose output cannot be kept. */
export function notText(message: string): Failure {
  return { kind: 'ACTION_FAILED', message, retryable: false };
}

/** An object or a list is parsed. Anything else is text, unless the schema wants what the text spells, as with `42`. */
export function readOutput(text: string, schema: Json | undefined): Json {
  const parsed = wantsText(schema) ? undefined : tryParseJson(text.trim());
  if (parsed === undefined) return text;
  if (typeof parsed === 'object' && parsed !== null) return parsed;
  return schema !== undefined && schemaComplaint(schema, text, 'output') ? parsed : text;
}
