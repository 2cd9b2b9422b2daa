// What a model reads of a request, for estimates of its length.
import { stringifyJson, type ToolCall, type ToolResult } from '@reweave/engine';
import { asText } from '../values/json-values.ts';
import type { ModelRequest } from './models.ts';
import type { Wording } from './sdk/generate.ts';
import { ownPartsOf } from './sdk/turn.ts';

export function callText({ name, arguments: given }: ToolCall): string {
  return `${name} ${asText(given)}`;
}

/** Never empty, which some providers refuse. */
export function resultText(result: ToolResult): string {
  if ('error' in result) return `Error: ${result.error}`;
  const { output } = result;
  return typeof output === 'string' && output.trim() !== '' ? output : stringifyJson(output);
}

/** The text that every server passes on to its model as it is. */
export function inputOf({ system = '', messages = [], prompt, transcript = [] }: ModelRequest): string {
  const since = transcript.flatMap((entry) =>
    'turn' in entry
      ? [entry.turn.text, ...entry.turn.calls.map(callText), ...entry.results.map(resultText)]
      : entry.remark,
  );
  return [system + prompt, ...messages.map(({ content }) => content), ...since].join('\n');
}

/** The text that a server may reword or leave out: the tools, and the model's own earlier reasoning. */
export function surroundingsOf(model: string, { tools, transcript = [] }: ModelRequest): string {
  const parts = transcript.flatMap((entry) => ('turn' in entry && ownPartsOf(entry.turn, model)) || []);
  return (
    (tools?.length ? stringifyJson(tools) : '') +
    parts.map((part) => (part.type === 'reasoning' ? part.text : '')).join('')
  );
}

export function fileTokensOf({ attached: { withPrompt, inResults } }: Wording): number {
  return [withPrompt, ...inResults.values()].flat().reduce((sum, { tokens }) => sum + tokens, 0);
}
