import {
  type DeadLetter,
  definitionIdOf,
  type Escalation,
  type Instance,
  type Mutation,
  nodeStatusOf,
  type RunState,
  stringifyJson,
  type Touched,
  type Warning,
} from '@reweave/engine';
import { checksum } from './chain.ts';
import type * as Row from './generated/sqlite/browser.ts';
import { storedKey } from './idempotency-store.ts';
import type { Batch, ChainHead, Observation, RequestReply } from './journal.ts';
import type { ValuePacker } from './values.ts';

export type RunRow = Omit<Row.Run, 'tallied' | 'sentAt' | 'woken' | 'convertedSeq'>;

/** What commits write beside the run's own row. */
export interface Rows {
  RunSource: Row.RunSource[];
  Event: Row.Event[];
  Value: Row.Value[];
  Node: Row.Node[];
  Exchange: Row.Exchange[];
  GraphMutation: Row.GraphMutation[];
  Escalation: Omit<Row.Escalation, 'announced'>[];
  DeadLetter: Omit<Row.DeadLetter, 'replayRunId' | `dismiss${string}`>[];
  Warning: Row.Warning[];
  RememberedFix: Omit<Row.RememberedFix, 'revokedAt' | 'revokedBy'>[];
  Observation: Row.Observation[];
}

/** The place in its run of `<run>.m3` and the like. */
export function ordinalOf(id: string): number {
  return Number.parseInt(id.slice(id.lastIndexOf('.') + 2), 10) || 0;
}

export function sealed(runId: string, value: object, values?: ValuePacker): { record: string; checksum: string } {
  const record = values?.pack(value) ?? stringifyJson(value);
  return { record, checksum: checksum(runId, record) };
}

export function runRow(
  { state, events, origin, release, fence }: Batch,
  { counts }: Touched,
  chain: ChainHead,
  values: ValuePacker,
): RunRow {
  const { head } = state;
  const seal = sealed(head.id, head, values);
  return {
    id: head.id,
    workflow: state.workflow.name,
    status: head.status,
    idempotencyKey: origin?.idempotencyKey === undefined ? null : storedKey(origin.idempotencyKey),
    replayOf: head.replayOf ?? null,
    startedAt: head.startedAt,
    finishedAt: head.finishedAt ?? null,
    updatedAt: events.at(-1)?.at ?? Date.now(),
    costUsd: head.spent.usd,
    repairCostUsd: head.spentOnRepairs.usd,
    tokens: head.spent.tokens,
    costKnown: !head.unpriced,
    degraded: head.degraded ?? false,
    title: head.title ?? null,
    level: head.level ?? null,
    nodeCount: counts.nodes,
    doneCount: counts.done,
    retryingCount: counts.retrying,
    waitingCount: counts.waiting,
    rowCount: state.nodes.size + state.mutations.size + state.escalations.size,
    record: seal.record,
    checksum: seal.checksum,
    hasFunctions: state.workflow.functions !== undefined,
    ownerId: release ? null : (origin?.ownerId ?? null),
    fence,
    wakeAt: release?.wakeAt ?? null,
    headSeq: chain.seq,
    headHash: chain.hash,
    headSignature: null,
  };
}

export function sourceChecksum({
  runId,
  workflow,
  input,
}: Pick<Row.RunSource, 'runId' | 'workflow' | 'input'>): string {
  return checksum(runId, `${workflow}\n${input}`);
}

export function sourceRow({ head, workflow, input }: RunState, key?: string): Row.RunSource {
  const longKey = key === undefined || storedKey(key) === key ? null : stringifyJson(key);
  const source = { runId: head.id, workflow: stringifyJson(workflow), input: stringifyJson(input) };
  return Object.assign(source, { longKey, checksum: sourceChecksum(source) });
}

export function nodeRow(runId: string, seq: number, node: Instance, values: ValuePacker): Row.Node {
  const { spec, position, removed = false } = node;
  const status = nodeStatusOf(node);
  const { record, checksum } = sealed(runId, node, values);
  return { runId, id: spec.id, position, status, removed, seq, record, checksum };
}

export function mutationRow({ id: runId, workflow }: RunRow, mutation: Mutation, state: RunState): Row.GraphMutation {
  const previous = state.mutations.get(`${runId}.m${ordinalOf(mutation.id) - 1}`);
  const repairCostUsd = mutation.undoes || previous?.repairId === mutation.repairId ? null : (mutation.actualUsd ?? 0);
  const { id, at, type, level, strategy, diagnosis, helped = null } = mutation;
  const columns = { id, runId, number: ordinalOf(id), workflow, at, type, level, strategy, helped };
  const { subject = null, failure = null, repair = null } = mutation.trial ?? {};
  const about = { nodeId: definitionIdOf(mutation.nodeId), model: mutation.model ?? null, subject, failure, repair };
  return { ...columns, ...about, system: diagnosis.system, repairCostUsd, ...sealed(runId, mutation) };
}

export function escalationRow({ id: runId, workflow }: RunRow, escalation: Escalation): Rows['Escalation'][number] {
  const {
    id,
    nodeId,
    kind,
    status,
    audience,
    incidentId,
    openedAt,
    deadlineAt = null,
    reminders,
    outwait,
  } = escalation;
  const columns = { id, runId, number: ordinalOf(id), workflow, nodeId, kind, status, audience, incidentId, openedAt };
  return {
    ...columns,
    deadlineAt,
    closedAt: escalation.resolution?.at ?? null,
    reminders,
    parked: escalation.parkedOn !== undefined,
    quietUntil: outwait?.takesDefault ? Number.MAX_SAFE_INTEGER : (outwait?.until ?? 0),
    ...sealed(runId, escalation),
  };
}

export function fixRows({ id: runId, workflow }: RunRow, { nodeId, resolution }: Escalation): Rows['RememberedFix'] {
  if (!resolution?.fix) return [];
  const { fix, at } = resolution;
  return [{ id: fix.id, runId, workflow, nodeId, fingerprint: fix.fingerprint, at, record: stringifyJson(fix) }];
}

export function deadLetterRow(
  runId: string | null,
  workflow: string | null,
  letter: DeadLetter,
): Rows['DeadLetter'][number] {
  const { id, nodeId = null, at, category, mode, fingerprint, retryable, recovered } = letter;
  const columns = { id, runId, workflow, nodeId, at, category, mode, fingerprint, retryable, recovered };
  return { ...columns, ...sealed(runId ?? '', letter) };
}

export function warningRow({ id: runId, workflow }: RunRow, warning: Warning): Row.Warning {
  return { id: warning.id, runId, workflow, at: warning.at, kind: warning.kind, ...sealed(runId, warning) };
}

export function observationRow(runId: string, observation: Observation): Row.Observation {
  const { nodeId, generation, subject, at, inputHash, outputHash, wrong } = observation;
  const { model = null, confidence = null, scores } = observation;
  const columns = { runId, nodeId, generation, subject, model, at, confidence, inputHash, outputHash, wrong };
  return { ...columns, scores: scores ? stringifyJson(scores) : null };
}

export function answerRow({ requestId, refusal }: RequestReply): { id: string; answer: string } {
  return { id: requestId, answer: stringifyJson(refusal ? { code: refusal.code, message: refusal.message } : {}) };
}
