import type {
  Audience,
  Budget,
  Escalation,
  EscalationKind,
  EscalationStatus,
  Json,
  LadderStep,
  Recommendation,
  ResolutionAction,
} from '@reweave/engine';
import { type DiagnosisView, diagnosisView, type FailureView, failureView } from './failure.ts';
import { type Origin, type RepairView, repairView } from './mutation.ts';
import { orNull, timeView } from './time.ts';

/** An escalation of format 1 does not say what can be remembered of it. */
const FIXES: ResolutionAction[] = ['RETRY', 'APPLY_PATCH', 'SKIP'];

export interface BudgetView {
  usd: number | null;
  tokens: number | null;
  timeMs: number | null;
}

export interface RecommendationView {
  id: string;
  title: string;
  detail: string;
  action: ResolutionAction;
  expectedCost: number;
  repair: RepairView | null;
  budget: BudgetView | null;
}

export interface EscalationView extends Origin {
  id: string;
  nodeId: string;
  kind: EscalationKind;
  ofRun: boolean;
  incidentId: string;
  status: EscalationStatus;
  audience: Audience;
  summary: string;
  openedAt: string;
  deadlineAt: string | null;
  failure: FailureView | null;
  diagnosis: DiagnosisView | null;
  ladder: LadderStep[];
  recommendations: RecommendationView[];
  actions: ResolutionAction[];
  rememberable: ResolutionAction[];
  costUsd: number;
  tokens: number;
  pendingAction: Json;
  parkedOn: string[];
  affectedNodeIds: string[];
  resolvedBy: string | null;
  resolvedAt: string | null;
  resolvedWith: ResolutionAction | null;
  note: string | null;
  suppliedOutput: Json;
  appliedPatch: Json;
  newBudget: BudgetView | null;
}

export function budgetView({ usd, tokens, timeMs }: Budget): BudgetView {
  return { usd: usd ?? null, tokens: tokens ?? null, timeMs: timeMs ?? null };
}

function recommendationView(recommendation: Recommendation): RecommendationView {
  const { id, title, detail, action, expectedCost, repair, budget } = recommendation;
  return {
    id,
    title,
    detail,
    action,
    expectedCost,
    repair: orNull(repair, repairView),
    budget: orNull(budget, budgetView),
  };
}

export function escalationView(escalation: Escalation, { runId, workflow }: Origin): EscalationView {
  const { resolution } = escalation;
  return {
    id: escalation.id,
    runId,
    workflow,
    nodeId: escalation.nodeId,
    kind: escalation.kind,
    ofRun: escalation.ofRun ?? false,
    incidentId: escalation.incidentId,
    status: escalation.status,
    audience: escalation.audience,
    summary: escalation.summary,
    openedAt: timeView(escalation.openedAt),
    deadlineAt: orNull(escalation.deadlineAt, timeView),
    failure: orNull(escalation.failure, failureView),
    diagnosis: orNull(escalation.diagnosis, diagnosisView),
    ladder: escalation.ladder,
    recommendations: escalation.recommendations.map(recommendationView),
    actions: escalation.actions,
    rememberable:
      escalation.rememberable ??
      (escalation.kind === 'FAILURE' && escalation.failure
        ? escalation.actions.filter((action) => FIXES.includes(action))
        : []),
    costUsd: escalation.spent.usd,
    tokens: escalation.spent.tokens,
    pendingAction: escalation.approval?.action ?? null,
    parkedOn: escalation.parkedOn ?? [],
    affectedNodeIds: escalation.affected ?? [],
    resolvedBy: resolution?.by ?? null,
    resolvedAt: orNull(resolution?.at, timeView),
    resolvedWith: resolution?.action ?? null,
    note: resolution?.note ?? null,
    suppliedOutput: resolution?.output ?? null,
    appliedPatch: resolution?.patch ?? null,
    newBudget: orNull(resolution?.budget, budgetView),
  };
}
