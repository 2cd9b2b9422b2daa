import type { SharedV3ProviderMetadata } from '@ai-sdk/provider';
import { isJsonObject, type Json, type ModelTurn, parseJson, type ToolCall, type ToolSpec } from '@reweave/engine';
import { messageOf } from '../../files/wording.ts';
import { withoutAbsent } from '../../values/json-values.ts';
import { documentsOf, fieldAt, type ProviderReply } from '../classifier/reply.ts';
import { spelled } from './tools.ts';

type Signed = { metadata?: SharedV3ProviderMetadata };

/** A piece of a reply, with the signatures that its provider put on it. A call's `text` is its arguments. */
export type Part = Signed & { text: string } & (
    | { type: 'text' | 'reasoning' }
    | { type: 'call'; id: string; name: string }
  );

/** A turn's `native` lists its parts in order, less what the turn itself holds: the calls, and a text that is in one piece. */
export type NativePart = Signed & { type: Part['type']; text?: string };

export function ownPartsOf(turn: ModelTurn, model: string): NativePart[] | undefined {
  return turn.model === model && Array.isArray(turn.native) ? (turn.native as NativePart[]) : undefined;
}

function nativeOf(parts: Part[]): Json | undefined {
  if (!parts.some(({ type, metadata }) => type === 'reasoning' || metadata)) return undefined;
  const isInPieces = parts.filter(({ type }) => type === 'text').length > 1;
  const native = parts.map(({ type, text, metadata }) => ({
    type,
    text: type === 'reasoning' || (type === 'text' && isInPieces) ? text : undefined,
    metadata,
  }));
  return JSON.parse(JSON.stringify(native));
}

/** Gemini, and Anthropic outside a stream, send arguments as objects, in which the SDK rounds long integers. */
function exactArguments(replies: ProviderReply[]): Json[] {
  return replies
    .flatMap(({ body }) => (/\d{16}/.test(body) ? documentsOf(body) : []))
    .flatMap((document) => [fieldAt(document, 'candidates.content.parts') ?? document.content].flat())
    .filter(isJsonObject)
    .flatMap((part) =>
      part.type === 'tool_use' || part.functionCall ? [part.input ?? fieldAt(part, 'functionCall.args') ?? {}] : [],
    );
}

function argumentsOf(text: string): Pick<ToolCall, 'arguments' | 'unreadable'> {
  try {
    return { arguments: (text.trim() === '' ? null : parseJson(text)) ?? {} };
  } catch (error) {
    return { arguments: text, unreadable: `The arguments are not JSON: ${messageOf(error)}` };
  }
}

function callsOf(parts: Part[], tools: ToolSpec[], replies: ProviderReply[]): ToolCall[] {
  const names = new Map(tools.map(({ name }) => [spelled(name), name]));
  const made = parts.filter((part) => part.type === 'call');
  const exact = made.length > 0 ? exactArguments(replies) : [];
  const ids = new Set<string>();
  return made.map(({ id: given, name, text }, index) => {
    let id = given;
    while (id.trim() === '' || ids.has(id)) id = `${id.trim() || 'call'}_${index + 1}`;
    ids.add(id);
    const read = exact.length === made.length ? { arguments: exact[index] as Json } : argumentsOf(text);
    return { id, name: names.get(name) ?? name, ...read };
  });
}

/** Without `tools` nothing follows the reply, so only its text counts. */
export function turnOf(
  parts: Part[],
  tools: ToolSpec[] | undefined,
  replies: ProviderReply[],
): Omit<ModelTurn, 'model'> {
  const text = parts.map((part) => (part.type === 'text' ? part.text : '')).join('');
  return tools
    ? withoutAbsent({ text, calls: callsOf(parts, tools, replies), native: nativeOf(parts) })
    : { text, calls: [] };
}
