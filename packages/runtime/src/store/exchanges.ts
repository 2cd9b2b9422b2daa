import { type JsonObject, parseJson, stringifyJson } from '@reweave/engine';
import type * as Row from './generated/sqlite/browser.ts';

export interface ExchangePart {
  /** The action as it was rendered. A model's prompt is on the attempt itself. */
  sent?: JsonObject;
  received?: JsonObject;
}

/** What one attempt sent and got back, less secrets. It is for people to read: no decision depends on it. */
export interface Exchange extends ExchangePart {
  nodeId: string;
  attempt: number;
}

/** A part that is null leaves what is stored as it is. */
export function exchangeRow(runId: string, { nodeId, attempt, sent, received }: Exchange): Row.Exchange {
  const textOf = (part?: JsonObject): string | null => (part ? stringifyJson(part) : null);
  return { runId, nodeId, attempt, sent: textOf(sent), received: textOf(received) };
}

export function exchangeOf({ attempt, sent, received }: Row.Exchange): {
  attempt: number;
  sent: JsonObject | null;
  received: JsonObject | null;
} {
  const partOf = (text: string | null): JsonObject | null => parseJson(text ?? 'null');
  return { attempt, sent: partOf(sent), received: partOf(received) };
}
