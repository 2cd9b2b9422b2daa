import type { Json, Mutation, MutationType, PathStates, Repair, SagaType } from '@reweave/engine';
import { type DiagnosisView, diagnosisView } from './failure.ts';
import { type GraphDiffView, graphDiffView } from './graph.ts';
import { timeView } from './time.ts';

/** The run that a record belongs to. */
export interface OwningRun {
  runId: string;
  workflow: string;
}

export interface GraphMutationView extends OwningRun, GraphDiffView {
  id: string;
  repairId: string;
  at: string;
  type: MutationType;
  summary: string;
  trigger: string;
  level: number;
  strategy: string;
  saga: SagaType | null;
  nodeId: string;
  model: string | null;
  nodeIds: string[];
  wave: number;
  graphVersion: number;
  diagnosis: DiagnosisView;
  proposedBy: string;
  decisionId: string | null;
  breakers: PathStates;
  expectedCost: number;
  actualCost: number | null;
  actualCostUsd: number | null;
  helped: boolean | null;
  compensation: string;
  compensationLimits: string;
  undoes: string | null;
}

export interface GraphChangeView {
  type: MutationType;
  summary: string;
  diff: GraphDiffView;
}

export interface RepairView {
  level: number;
  strategy: string;
  summary: string;
  expectedCost: number;
  patch: Json;
  diff: GraphDiffView;
  changes: GraphChangeView[];
}

export function graphMutationView(mutation: Mutation, { runId, workflow }: OwningRun): GraphMutationView {
  return {
    id: mutation.id,
    runId,
    workflow,
    repairId: mutation.repairId,
    at: timeView(mutation.at),
    type: mutation.type,
    summary: mutation.summary,
    trigger: mutation.trigger,
    level: mutation.level,
    strategy: mutation.strategy,
    saga: mutation.saga ?? null,
    nodeId: mutation.nodeId,
    model: mutation.model ?? null,
    nodeIds: mutation.nodeIds,
    wave: mutation.wave,
    graphVersion: mutation.graphVersion,
    diagnosis: diagnosisView(mutation.diagnosis),
    ...graphDiffView([mutation]),
    proposedBy: mutation.proposedBy,
    decisionId: mutation.decisionId ?? null,
    breakers: mutation.breakers,
    expectedCost: mutation.expectedCost,
    actualCost: mutation.actualCost ?? null,
    actualCostUsd: mutation.actualUsd ?? null,
    helped: mutation.helped ?? null,
    compensation: mutation.compensation,
    compensationLimits: mutation.compensationLimits,
    undoes: mutation.undoes ?? null,
  };
}

export function repairView(repair: Repair): RepairView {
  return {
    level: repair.level,
    strategy: repair.strategy,
    summary: repair.summary,
    expectedCost: repair.expectedCost,
    patch: repair.patch ?? null,
    diff: graphDiffView(repair.changes),
    changes: repair.changes.map((change) => ({
      type: change.type,
      summary: change.summary,
      diff: graphDiffView([change]),
    })),
  };
}
