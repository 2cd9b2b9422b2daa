import { type Action, type Json, type JsonObject, stringifyJson } from '@reweave/engine';
import { clip } from '../files/wording.ts';
import { prepare } from './carry-out.ts';
import { digestOf } from './context.ts';
import type { Step } from './step.ts';

/** They change from try to try, and a retry of what was approved needs no new approval. */
const MASKS = { attempt: 1, idempotencyKey: '[idempotency key]' };

function describe(action: Action, step: Step): JsonObject {
  return { ...prepare(action, step).describe(), with: step.context.with };
}

/** `open` makes the step anew, with parts of its context replaced. */
export function approvalOf(action: Action, open: (masks: typeof MASKS) => Step): { digest: string; shown(): Json } {
  const step = open(MASKS);
  const described = describe(action, step);
  return {
    digest: digestOf(step.context.runId, described),
    shown: () => withinLimit(step.redactor.json(described), step.scope.limits.valueBytes),
  };
}

function withinLimit(described: JsonObject, mostBytes: number): JsonObject {
  if (Buffer.byteLength(stringifyJson(described)) <= mostBytes) return described;
  const share = Math.floor(mostBytes / 8 / Object.keys(described).length);
  const shorten = (value: Json): Json =>
    stringifyJson(value).length > share ? clip(stringifyJson(value), share) : value;
  return Object.fromEntries(Object.entries(described).map(([key, value]) => [key, shorten(value)]));
}
