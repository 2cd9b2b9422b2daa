// An agent's conversation, in a form that belongs to no provider.
import type { Json } from './json.ts';

/** A tool as a model sees it. `input` is a JSON Schema. */
export type ToolSpec = { name: string; description?: string; input: Json };

/** If the model's arguments were not JSON, `arguments` is their text and `unreadable` says why. */
export type ToolCall = { id: string; name: string; arguments: Json; unreadable?: string };

/** One reply of a model. `native` holds what only that model may be sent again: signatures and reasoning blocks. */
export type ModelTurn = { model: string; text: string; calls: ToolCall[]; native?: Json };

export type ToolResult = { output: Json } | { error: string };

/** What follows the prompt: a reply with one result for each of its calls, in order, or a remark to the model. */
export type TranscriptEntry = { turn: ModelTurn; results: ToolResult[] } | { remark: string };
