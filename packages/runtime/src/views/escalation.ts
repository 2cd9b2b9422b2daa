import {
  type Approvers,
  type Audience,
  type Budget,
  type Escalation,
  type EscalationKind,
  type EscalationStatus,
  type Json,
  type LadderStep,
  type Recommendation,
  type ResolutionAction,
  type Restriction,
  shownWithOf,
} from '@reweave/engine';
import { type DiagnosisView, diagnosisView, type FailureView, failureView } from './failure.ts';
import { type OwningRun, type RepairView, repairView } from './mutation.ts';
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

export interface EditableView {
  key: string;
  value: Json;
}

export interface RestrictionView extends Restriction {
  rules: Required<Approvers>[];
}

export interface EscalationView extends OwningRun {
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
  /** Who may decide, if its node has `approve.by`. */
  restriction: RestrictionView | null;
  costUsd: number;
  tokens: number;
  title: string | null;
  question: string | null;
  pendingAction: Json;
  editable: EditableView[];
  parkedOn: string[];
  /** Its node waits for a provider or a service, and goes on by itself once that is back. */
  parked: boolean;
  /** The end of the time in which it waits with nobody told. */
  quietUntil: string | null;
  affectedNodeIds: string[];
  resolvedBy: string | null;
  resolvedAt: string | null;
  resolvedWith: ResolutionAction | null;
  note: string | null;
  suppliedOutput: Json;
  edits: Json;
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

function restrictionView({ rules, starters }: Restriction): RestrictionView {
  const full = rules.map(({ names = [], groups = [], notStarter = false }) => ({ names, groups, notStarter }));
  return { rules: full, starters };
}

function editableView({ editable = [], approval }: Escalation): EditableView[] {
  const given = shownWithOf(approval);
  return editable.map((key) => ({ key, value: (Object.hasOwn(given, key) ? given[key] : null) ?? null }));
}

export function escalationView(escalation: Escalation, { runId, workflow }: OwningRun): EscalationView {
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
    restriction: orNull(escalation.restriction, restrictionView),
    costUsd: escalation.spent.usd,
    tokens: escalation.spent.tokens,
    title: escalation.title ?? null,
    question: escalation.kind === 'QUESTION' ? escalation.summary : null,
    pendingAction: escalation.approval?.action ?? null,
    editable: editableView(escalation),
    parkedOn: escalation.parkedOn ?? [],
    parked: escalation.parkedOn !== undefined,
    quietUntil: orNull(escalation.outwait?.until, timeView),
    affectedNodeIds: escalation.affected ?? [],
    resolvedBy: resolution?.by ?? null,
    resolvedAt: orNull(resolution?.at, timeView),
    resolvedWith: resolution?.action ?? null,
    note: resolution?.note ?? null,
    suppliedOutput: resolution?.output ?? null,
    edits: resolution?.with ?? null,
    appliedPatch: resolution?.patch ?? null,
    newBudget: orNull(resolution?.budget, budgetView),
  };
}
