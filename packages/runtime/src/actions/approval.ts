import {
  type Action,
  type Approval,
  isJsonObject,
  isPerformed,
  type Job,
  type Json,
  type JsonObject,
  type Reads,
  withSortedKeys,
} from '@reweave/engine';
import { clip } from '../files/wording.ts';
import { compile } from '../templates/compile.ts';
import { bytesOf, fieldParts, jsonParts, startOf } from '../values/large-json.ts';
import { prepare } from './carry-out.ts';
import { codeStamp } from './code-stamp.ts';
import { digestOf } from './context.ts';
import { describeFlow } from './flow.ts';
import type { Context, Step } from './step.ts';

/** Makes the step anew, with parts of its context replaced. */
type Open = (masks: Partial<Context>) => Step;

/** They change from try to try, and a retry of what was approved needs no new approval. */
const OF_THE_TRY = { attempt: 1, idempotencyKey: '[idempotency key]' };

/** A replay is another run, in which a node may have another name. */
const OF_THE_RUN = { ...OF_THE_TRY, runId: '[run]', nodeId: '[node]' };

function describe(action: Action, step: Step): JsonObject {
  return {
    ...(isPerformed(action) ? prepare(action, step).describe() : describeFlow(action, step)),
    with: step.context.with,
  };
}

export function approvalOf({ node }: Job, open: Open): Approval {
  const { action } = node.method;
  const step = open(OF_THE_TRY);
  const described = withoutLists(describe(action, step), step.job);
  return {
    // A digest of the true values would let a reader of the store test guesses at a secret.
    digest: digestOf(step.context.runId, step.redactor.json(described)),
    code: codeStamp(action, step.directory),
    action: withinLimit(step.redactor.masked(described), step.scope.limits.valueBytes),
  };
}

/**
 * Equal for the same work: the same rendered action, which for code includes the `input` and `needs` that it is given.
 * Of those, a function's `reads` say which fields count.
 */
export function workDigestOf(job: Job, open: Open, reads?: Reads): string {
  const step = open(OF_THE_RUN);
  const digest = (work: Json): string => digestOf(withSortedKeys(step.redactor.json(work)));
  const described = describe(job.node.method.action, step);
  const { input, needs, with: given, index, ...rest } = reads ? described : withoutLists(described, job);
  // A tool is sent all of `with`, as it is.
  if (job.node.method.action.type === 'mcp') return digest([rest, given ?? null]);
  // Other actions have `with` in what they render, and may leave parts of it unread.
  if (input === undefined) return digest(rest);
  const read = reads ? [fieldsOf(input, reads.input), fieldsOf(needs ?? null, reads.needs)] : [input, needs ?? null];
  return digest([rest, given ?? null, read, ...(reads?.index ? [index ?? null] : [])]);
}

/** Less the lists of which it is an item: a change to another item is no change to its work. */
function withoutLists(described: JsonObject, { lists = [] }: Job): JsonObject {
  const paths = lists.flatMap((list) => compile(list).reads.map(({ path }) => path));
  return paths
    .filter(([name]) => name === 'input' || name === 'needs')
    .reduce<Json>(withoutList, described) as JsonObject;
}

function withoutList(value: Json, [key, ...rest]: string[]): Json {
  if (Array.isArray(value)) return key === undefined ? '[the list]' : value;
  if (key === undefined || !isJsonObject(value) || !Object.hasOwn(value, key)) return value;
  return { ...value, [key]: withoutList(value[key] as Json, rest) };
}

function fieldsOf(value: Json, names: string[] | undefined): Json {
  if (!names) return null;
  return isJsonObject(value) ? [Object.keys(value).sort(), names.map((name) => value[name] ?? null)] : value;
}

/** Cuts the long fields, and marks each cut. */
export function withinLimit(described: JsonObject, mostBytes: number): JsonObject {
  if (bytesOf(jsonParts(described)) <= mostBytes) return described;
  const keys = Object.keys(described);
  const share = Math.floor(mostBytes / 8 / keys.length);
  const shorten = (key: string): Json => {
    const start = startOf(fieldParts(described, key), share);
    return start.length > share ? clip(start, share) : (described[key] as Json);
  };
  return Object.fromEntries(keys.map((key) => [key, shorten(key)]));
}
