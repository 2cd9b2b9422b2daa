// What is kept of a call for people to read. It leaves out what earlier calls have said, so that a long conversation
// takes room in proportion to its length.
import { type JsonObject, stringifyJson, type TranscriptEntry } from '@reweave/engine';
import { clip } from '../files/wording.ts';
import { withoutAbsent } from '../values/json-values.ts';
import type { Redactor } from '../values/redactor.ts';
import { resultText } from './input.ts';
import type { Message, ModelCall } from './models.ts';
import type { ModelCallResult, Target } from './sdk/call-model.ts';
import type { Wording } from './sdk/generate.ts';

/** A tool's whole result is on the record of its own step. */
const RESULT_LENGTH = 500;
const MESSAGES_LENGTH = 4_000;

/** A result is masked before it is cut, so that no part of a secret is left at the cut. */
function newsOf(transcript: TranscriptEntry[], redactor?: Redactor): string {
  const brief = (text: string): string => clip(redactor?.text(text) ?? text, RESULT_LENGTH);
  const lastTurn = transcript.findLastIndex((entry) => 'turn' in entry);
  const lines = transcript
    .slice(lastTurn)
    .flatMap((entry) =>
      'turn' in entry
        ? entry.results.map((result, index) => `${entry.turn.calls[index]?.name}: ${brief(resultText(result))}`)
        : entry.remark,
    );
  return lines.join('\n\n');
}

function latestOf(messages: Message[]): { messages?: Message[]; earlierMessages?: number } {
  let length = 0;
  const lastLeftOut = messages.findLastIndex((message) => {
    length += stringifyJson(message).length;
    return length > MESSAGES_LENGTH;
  });
  const earlier = lastLeftOut + 1;
  return {
    messages: earlier < messages.length ? messages.slice(earlier) : undefined,
    earlierMessages: earlier || undefined,
  };
}

export function recordOf(
  wording: Wording,
  { provider }: Target,
  redactor?: Redactor,
): Pick<ModelCall, 'prompt' | 'sent'> {
  const { prompt, system, maxTokens, temperature, schema, messages = [], files, tools, transcript = [] } = wording;
  const earlierTurns = transcript.filter((entry) => 'turn' in entry).length;
  if (earlierTurns > 0) return { prompt: newsOf(transcript, redactor), sent: { earlierTurns } };
  const remarks = transcript.flatMap((entry) => ('remark' in entry ? entry.remark : []));
  const sent = {
    system,
    maxTokens,
    temperature,
    schema,
    ...latestOf(messages),
    files: files?.length ? files : undefined,
    tools: tools?.map(({ name }) => name),
    options: wording.options?.[provider.name],
  };
  return { prompt: [prompt, ...remarks].join('\n\n'), sent: withoutAbsent(sent) as JsonObject };
}

export function receivedOf({ text, calls, finishReason, streamed }: ModelCallResult): JsonObject | undefined {
  if (!text && !finishReason) return undefined;
  return withoutAbsent({ text, calls: calls.length > 0 ? calls : undefined, finishReason, streamed }) as JsonObject;
}
