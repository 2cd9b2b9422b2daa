import { isDeepStrictEqual } from 'node:util';
import { isJsonObject, type Json, parseJson } from '@reweave/engine';
import { messageOf } from '../../files/wording.ts';
import { schemaComplaint, wantsText } from '../../values/json-schema.ts';
import { tryParseJson } from '../../values/json-values.ts';
import { reportedFailure } from '../failures.ts';
import type { Answer } from '../step.ts';
import { findJson, type Span } from './find-json.ts';
import { withoutThinking } from './thinking.ts';

type Reading = { value: Json } | { complaint: string };

const ONLY_JSON = 'Answer with one JSON value and nothing else.';
const ECHOED = 'The reply repeats the schema. Answer with a value that fits it.';
const ONLY_THINKING = 'The reply holds thinking, and no answer after it.';
const MOST_SPANS = 20;
const NEARBY = 200;

const CANNOT = "I(?: cannot| can['’]t| could not| couldn['’]t|(?: am|['’]m) (?:unable|not able))";
/** Words that lead up to a value that is not the answer, and words that take one back. */
const SETS_ASIDE = new RegExp(
  `\\b(example(?!\\.\\w)|e\\.g|for instance|sample|template|placeholder|hypothetical|draft|(first|initial) (guess|try|attempt|thought)|(would|might|should|could|will) look|something like|(format|shape|structure) (is|would be|will be)|${CANNOT})\\b`,
  'i',
);
const TAKES_BACK = new RegExp(
  `\\b((wait|actually|no|oops|hm+|sorry)[,.!]|(on second thought|on reflection|scratch that|correction|final answer|(revised|corrected|updated)(?=( \\w+)?:)|should (be|have been) \\W?(true|false|null|\\d+)|I (will|would|can) fill|but I (still )?need|(ignore|disregard) (that|this|the above)|(is|was|['’]s) (wrong|incorrect|not (right|correct)|(only |just )?an? (example|sample|draft|placeholder|illustration))|${CANNOT})\\b)`,
  'i',
);
/** A field or a closing bracket that lies outside the value, which is then only a piece of a broken one. */
const STRAY_JSON = /^\s*[}\]]|"\s*:\s*($|[-"\d[{]|true|false|null)/;

function parsed(text: string): Reading {
  try {
    return { value: parseJson(text) };
  } catch (error) {
    return { complaint: `The reply is not JSON (${messageOf(error).replace(/\s+/g, ' ')}). ${ONLY_JSON}` };
  }
}

/** Small models say the schema back, whole or with their values under its `properties`. */
function isEcho(value: Json, schema: Json | undefined): boolean {
  if (!isJsonObject(value) || !isJsonObject(schema) || Object.keys(value).length === 0) return false;
  const declared = isJsonObject(schema.properties) ? Object.keys(schema.properties) : [];
  if (isDeepStrictEqual(value, schema) || isDeepStrictEqual(value, schema.properties)) return true;
  const nested = isJsonObject(value.properties) ? Object.keys(value.properties) : [];
  const nestsFields = nested.length > 0 && nested.every((key) => declared.includes(key));
  // A field may be named as a keyword is, such as `title` or `type`.
  if (Object.keys(value).some((key) => declared.includes(key)))
    return nestsFields && value.type === 'object' && !declared.includes('properties');
  const keywords = Object.entries(value).filter(([key]) => key !== '$schema');
  return nestsFields || (keywords.length > 0 && keywords.every(([key, part]) => isDeepStrictEqual(part, schema[key])));
}

function isDisowned(text: string, spans: Span[], { start, end }: Span): boolean {
  const before = text.slice(spans.findLast((other) => other.end <= start)?.end ?? 0, start);
  const after = text.slice(end, spans.find((other) => other.start >= end)?.start);
  if (STRAY_JSON.test(before) || STRAY_JSON.test(after)) return true;
  return SETS_ASIDE.test(before.slice(-NEARBY)) || TAKES_BACK.test(after);
}

/** Where the schema takes free text among other things, a fenced text may be only a quotation in the answer. */
function mayBeProse(text: string, { start, end, value }: Span & { value: Json }, schema: Json | undefined): boolean {
  const around = (text.slice(0, start) + text.slice(end)).replace(/```\w*/g, '').trim();
  return typeof value === 'string' && around !== '' && schema !== undefined && !schemaComplaint(schema, text, 'output');
}

function jsonAmidProse(text: string, schema: Json | undefined): Reading {
  const spans = findJson(text);
  const several = { complaint: `The reply holds several JSON values. ${ONLY_JSON}` };
  if (spans.length > MOST_SPANS) return several;
  const found: (Span & { value: Json })[] = [];
  for (const span of spans) {
    const read = parsed(text.slice(span.start, span.end).trim());
    if ('complaint' in read) return read;
    if (!isEcho(read.value, schema)) found.push({ ...span, value: read.value });
  }
  const last = found.at(-1);
  if (!last) return spans.length > 0 ? { complaint: ECHOED } : parsed(text);
  if (!found.every(({ value }) => isDeepStrictEqual(value, last.value))) return several;
  if (isDisowned(text, spans, last) || mayBeProse(text, last, schema))
    return { complaint: `The text around the JSON leaves it unclear whether that is the answer. ${ONLY_JSON}` };
  return { value: last.value };
}

/** The one JSON value of a reply. Nothing is mended, and where it is unclear which value is meant, none is taken. */
export function jsonIn(reply: string, schema?: Json): Reading {
  for (const text of [reply, withoutThinking(reply)]) {
    const value = tryParseJson(text.trim());
    if (value !== undefined) return isEcho(value, schema) ? { complaint: ECHOED } : { value };
  }
  return jsonAmidProse(withoutThinking(reply), schema);
}

function readText(reply: string, schema: Json | undefined): Answer {
  const text = tryParseJson(reply.trim()) === undefined ? withoutThinking(reply) : reply;
  if (text === '' && reply !== '') return { output: '', unreadable: ONLY_THINKING };
  if (schema === undefined) return { output: text };
  // A model that is shown a schema may write its text as JSON.
  const value = tryParseJson(text.trim().replace(/^```(?:json)?([\s\S]*)```$/i, '$1'));
  if (value !== undefined && isEcho(value, schema)) return { output: text, unreadable: ECHOED };
  return { output: typeof value === 'string' ? value : text };
}

export function readReply(reply: string, schema: Json | undefined): Answer {
  const isText = schema === undefined || wantsText(schema);
  if (isText && !reply.includes('"failure"')) return readText(reply, schema);
  const read = jsonIn(reply, schema);
  const details = 'value' in read ? pointsElsewhere(read.value) : undefined;
  if (details)
    return {
      failure: reportedFailure({ kind: 'ACTION_FAILED', message: 'The model could not do the task.' }, details),
    };
  if (isText) return readText(reply, schema);
  return 'value' in read ? { output: read.value } : { output: withoutThinking(reply), unreadable: read.complaint };
}

/** A model fails as other actions do, with `{ "failure": … }` alone, but only to name a node that it lacks or blames. */
function pointsElsewhere(value: Json): Json | undefined {
  const details = isJsonObject(value) && Object.keys(value).length === 1 ? value.failure : undefined;
  return isJsonObject(details) && (details.blockedOn || details.blame) ? details : undefined;
}
