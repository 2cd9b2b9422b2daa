import { type JsonObject, parseJson } from '@reweave/engine';
import type { Sql } from './database.ts';
import type * as Row from './generated/sqlite/browser.ts';
import { type Layout, type ValuePacker, ValueReader } from './values.ts';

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

/** An attempt's record as it is read back. */
export interface ExchangeRecord extends Pick<Row.Exchange, 'runId' | 'nodeId' | 'attempt'> {
  sent: JsonObject | null;
  received: JsonObject | null;
}

/** The fields of a part that have values as their own fields. */
const HOLDERS = new Set(['with', 'http', 'env']);
const LAYOUT: Layout = (key, outer) => (outer.length === 0 && HOLDERS.has(key) ? 'holder' : 'value');

/** A part that is null leaves what is stored as it is. */
export function exchangeRow(runId: string, exchange: Exchange, values: ValuePacker): Row.Exchange {
  const { nodeId, attempt, sent, received } = exchange;
  const textOf = (part?: JsonObject): string | null => (part ? values.pack(part, LAYOUT) : null);
  return { runId, nodeId, attempt, sent: textOf(sent), received: textOf(received) };
}

export async function exchangeOf(sql: Sql, row: Row.Exchange): Promise<ExchangeRecord> {
  const partOf = (text: string | null): JsonObject | null => parseJson(text ?? 'null');
  const [sent, received] = [partOf(row.sent), partOf(row.received)];
  await new ValueReader(sql, row.runId).fill([sent ?? {}, received ?? {}]);
  return { ...row, sent, received };
}
