import {
  copyValue,
  type Json,
  type RunHead,
  type RunRecords,
  type RunStatus,
  type Warning,
  type WarningKind,
} from '@reweave/engine';
import { type BudgetView, budgetView, type EscalationView, escalationView } from './escalation.ts';
import { type GraphMutationView, graphMutationView, type OwningRun } from './mutation.ts';
import { type RunNodeView, runNodeView } from './node.ts';
import { orNull, timeView } from './time.ts';

/** The part of a run that is small, whatever the size of its graph. */
export interface RunHeadView {
  id: string;
  workflow: string;
  status: RunStatus;
  output: Json;
  failureReason: string | null;
  costUsd: number;
  costKnown: boolean;
  degraded: boolean;
  title: string | null;
  awaitsTurn: boolean;
  standing: string[];
  repairCostUsd: number;
  tokens: number;
  budget: BudgetView;
  startedAt: string;
  finishedAt: string | null;
  startedBy: string | null;
  replayOf: string | null;
  rerunOf: string | null;
  rerunFrom: string | null;
  level: number | null;
  graphVersion: number;
}

export interface WarningView extends OwningRun {
  id: string;
  nodeId: string;
  at: string;
  kind: WarningKind;
  message: string;
}

/** A run as the command prints it. Each field is a field of the API's `Run`, with the same value. */
export interface RunView extends RunHeadView {
  input: Json;
  nodes: RunNodeView[];
  mutations: GraphMutationView[];
  escalations: EscalationView[];
  warnings: WarningView[];
}

export function runHeadView(head: RunHead, workflow: string): RunHeadView {
  return copyValue(head, 'output', {
    id: head.id,
    workflow,
    status: head.status,
    output: null,
    failureReason: head.failureReason ?? null,
    costUsd: head.spent.usd,
    costKnown: !head.unpriced,
    degraded: head.degraded ?? false,
    title: head.title ?? null,
    awaitsTurn: head.awaitsTurn ?? false,
    standing: head.standing ?? [],
    repairCostUsd: head.spentOnRepairs.usd,
    tokens: head.spent.tokens,
    budget: budgetView(head.budget),
    startedAt: timeView(head.startedAt),
    finishedAt: orNull(head.finishedAt, timeView),
    startedBy: head.startedBy ?? null,
    replayOf: head.replayOf ?? null,
    rerunOf: head.rerun?.of ?? null,
    rerunFrom: head.rerun?.from ?? null,
    level: head.level ?? null,
    graphVersion: head.graphVersion,
  });
}

export function warningView({ id, nodeId, at, kind, message }: Warning, { runId, workflow }: OwningRun): WarningView {
  return { id, runId, workflow, nodeId, at: timeView(at), kind, message };
}

export function runView(records: RunRecords): RunView {
  const origin = { runId: records.head.id, workflow: records.workflow.name };
  const view = Object.assign(runHeadView(records.head, origin.workflow), {
    input: null,
    nodes: records.nodes.filter((node) => !node.removed).map(runNodeView),
    mutations: records.mutations.map((mutation) => graphMutationView(mutation, origin)),
    escalations: records.escalations.map((escalation) => escalationView(escalation, origin)),
    warnings: records.warnings.map((warning) => warningView(warning, origin)),
  });
  return copyValue(records, 'input', view);
}
