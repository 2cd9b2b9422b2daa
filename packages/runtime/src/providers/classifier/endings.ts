import type { Failure, FailureKind, Json, JsonObject } from '@reweave/engine';
import { fieldAt } from './reply.ts';

/** Where each format says why an answer ended. */
const REASON_PATHS = [
  'choices.finish_reason',
  'choices.native_finish_reason',
  'stop_reason',
  'delta.stop_reason',
  'candidates.finishReason',
  'incomplete_details.reason',
  'response.incomplete_details.reason',
];

const BAD_REASONS: [RegExp, FailureKind, string][] = [
  [
    /^(content.?filter|refusal|safety|recitation|blocklist|prohibited|spii|image_|sensitive|guardrail|language)/i,
    'CONTENT_FILTER',
    'The provider refused the content',
  ],
  [/context_window/i, 'CONTEXT_OVERFLOW', 'The context window filled up'],
  [/length|max_(output_)?tokens|^continuation$/i, 'TRUNCATED_OUTPUT', 'The reply was cut off at its token limit'],
  [/insufficient_system_resource/i, 'OVERLOADED', 'The provider ran out of capacity'],
  [/malformed|unexpected_tool|^other$|pause_turn/i, 'EMPTY_OUTPUT', 'The model gave no whole answer'],
  [/error|abort|cancel/i, 'SERVER_ERROR', 'The provider broke off the reply'],
];

/** The words with which servers say that a model ended its answer by itself. */
const GOOD_REASON = /^(stop|stop_sequence|end_turn|end|eos|eos_token|completed?)$/i;
const CALLING_REASON = /^(tool|function)_(calls?|use)$/i;

function isText(value: Json | undefined): value is string {
  return typeof value === 'string' && value !== '';
}

function refusalIn(document: JsonObject): Json | undefined {
  if (document.type === 'response.refusal.delta') return document.delta;
  const items = Array.isArray(document.output) ? document.output : [];
  return [
    fieldAt(document, 'choices.message.refusal'),
    fieldAt(document, 'choices.delta.refusal'),
    fieldAt(document, 'promptFeedback.blockReason'),
    ...items.map((item) => fieldAt(item, 'content.refusal')),
  ].find(isText);
}

/** What a successful reply admits to be wrong with its own answer. */
export function badEnding(documents: JsonObject[]): Failure | undefined {
  const refusal = documents.map(refusalIn).filter(isText).join('');
  if (refusal) return { kind: 'CONTENT_FILTER', message: `The provider refused the content: ${refusal}` };
  const reasons = documents.flatMap((document) => REASON_PATHS.map((path) => fieldAt(document, path))).filter(isText);
  for (const [pattern, kind, sentence] of BAD_REASONS) {
    const reason = reasons.find((candidate) => pattern.test(candidate));
    if (reason) return { kind, message: `${sentence} (${reason}).` };
  }
  return undefined;
}

/** An answer that ends for any other reason may be cut short or have run wild, as with vLLM's `repetition`. */
export function unknownEnding(reason: string | undefined, hasCalls: boolean): Failure | undefined {
  if (!reason || GOOD_REASON.test(reason) || (hasCalls && CALLING_REASON.test(reason))) return undefined;
  return { kind: 'EMPTY_OUTPUT', message: `The model gave no whole answer (${reason}).` };
}
