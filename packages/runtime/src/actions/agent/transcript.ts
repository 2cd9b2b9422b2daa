import {
  type CallResult,
  type Conversation,
  type Cut,
  charLimitOf,
  type Json,
  type PastTurn,
  sizeOfResult,
  stringifyJson,
  type ToolResult,
  type TranscriptEntry,
} from '@reweave/engine';
import { asText, withoutAbsent } from '../../values/json-values.ts';
import { shown } from '../../values/references.ts';

/**
 * A conversation in its stored form, with the values that a model may be sent. Errors and remarks are messages, which may
 * quote a model word for word, so nothing in them is looked up as a secret.
 */
export function revealConversation(stored: Conversation, reveal: (value: Json) => Json): Conversation {
  const open = <T>(value: T): T => (value === undefined ? value : (reveal(value as Json) as T));
  const resultOf = ({ edits, ...result }: CallResult): CallResult => ({
    ...('error' in result ? { error: shown(result.error) } : { output: open(result.output) }),
    edits: open(edits),
  });
  const past = stored.past.map(
    ({ number, remark, reply, results }): PastTurn => ({
      number,
      remark: shown(remark),
      reply: open(reply),
      results: results.map(resultOf),
    }),
  );
  return { ...stored, remark: shown(stored.remark), serverTools: open(stored.serverTools), past };
}

function condensed(result: ToolResult, chars: number): ToolResult {
  if (chars === Infinity || sizeOfResult(result) <= chars) return result;
  const text = 'error' in result ? result.error : asText(result.output);
  // The round trip through bytes mends half a character at the cut.
  const start = Buffer.from(text.slice(0, chars)).toString();
  const short = `${start}[… cut to save room: the first ${start.length} of ${text.length} characters]`;
  return 'error' in result ? { error: short } : { output: short };
}

/** The model is told of an approver's changes, as it would otherwise report what it asked for as done. */
function resultFor({ edits, ...whole }: CallResult, chars: number): ToolResult {
  const result = condensed(whole, chars);
  if (!edits) return result;
  const note = `A person changed these arguments before it ran: ${stringifyJson(edits)}`;
  return 'error' in result ? { error: `${result.error}\n${note}` } : { output: { note, result: result.output } };
}

export function transcriptOf({ past, remark }: Conversation, cuts: Cut[] | undefined): TranscriptEntry[] {
  const said = (text: string | undefined): TranscriptEntry[] => (text === undefined ? [] : [{ remark: text }]);
  const entries = past.flatMap(({ number, remark: before, reply: { model, text, calls, native }, results }) => {
    const asked = calls.map(({ tool, refusal, ...call }) => call);
    const turn = withoutAbsent({ model, text, calls: asked, native });
    return [...said(before), { turn, results: results.map((result) => resultFor(result, charLimitOf(cuts, number))) }];
  });
  return [...entries, ...said(remark)];
}
