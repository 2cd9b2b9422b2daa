// What resolvers work on: a view, with the fields that only its stored row has.
import {
  type DeadLetter,
  type Instance,
  type Json,
  type NodeSpec,
  parseJson,
  type RunHead,
  rejectionEndsRun,
} from '@reweave/engine';
import {
  type EscalationView,
  escalationView,
  type GraphMutationView,
  graphMutationView,
  type Row,
  type RunHeadView,
  type RunNodeView,
  runHeadView,
  runNodeView,
} from '@reweave/runtime';

export interface RunRecord
  extends RunHeadView,
    Pick<
      Row.Run,
      'idempotencyKey' | 'hasFunctions' | 'updatedAt' | 'nodeCount' | 'doneCount' | 'retryingCount' | 'waitingCount'
    > {
  seq: number;
  head: RunHead;
}

export interface NodeRecord extends RunNodeView {
  runId: string;
  spec: NodeSpec;
  item: Json;
  survivesRejection: boolean;
  removed: boolean;
}

export type DeadLetterRecord = Omit<DeadLetter, 'nodeId'> & Omit<Row.DeadLetter, 'record' | 'category' | 'mode'>;

export interface IncidentRecord {
  id: string;
  escalation: EscalationView;
  openCount: number;
  runCount: number;
  workflows: string[];
  deadlineAt: number | null;
  assignee: string | null;
}

export interface TrafficMinute {
  at: number;
  successes: number;
  failures: number;
}

export type NodeRow = Pick<Row.Node, 'runId' | 'id' | 'status' | 'removed' | 'seq' | 'record'>;

export function runRecord(row: Row.Run): RunRecord {
  const head: RunHead = parseJson(row.record);
  const { idempotencyKey, hasFunctions, updatedAt, nodeCount, doneCount, retryingCount, waitingCount } = row;
  return {
    ...runHeadView(head, row.workflow),
    head,
    seq: row.headSeq,
    idempotencyKey,
    hasFunctions,
    updatedAt,
    nodeCount,
    doneCount,
    retryingCount,
    waitingCount,
  };
}

export function nodeRecord(runId: string, node: Instance): NodeRecord {
  return {
    ...runNodeView(node),
    runId,
    spec: node.spec,
    item: node.scope?.item ?? null,
    survivesRejection: !rejectionEndsRun(node),
    removed: node.removed ?? false,
  };
}

export function mutationRecord(row: Row.GraphMutation): GraphMutationView {
  return graphMutationView(parseJson(row.record), row);
}

export function escalationRecord(row: Row.Escalation): EscalationView {
  return escalationView(parseJson(row.record), row);
}

/** The row says whether it has been recovered since it was written. */
export function deadLetterRecord({ record, ...row }: Row.DeadLetter): DeadLetterRecord {
  return { ...parseJson<DeadLetter>(record), ...row } as DeadLetterRecord;
}
