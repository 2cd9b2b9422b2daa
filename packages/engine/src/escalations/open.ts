import { diagnoseFailure } from '../diagnosis/diagnose.ts';
import type { Failure } from '../diagnosis/failure.ts';
import { failureFingerprint, fingerprint } from '../diagnosis/fingerprint.ts';
import type { Climb } from '../ladder/climb.ts';
import { ownObstacle, sharedObstacle } from '../ladder/guards.ts';
import type { Repair } from '../ladder/repair.ts';
import { type Cause, inPlace, mutate } from '../mutations/log.ts';
import { builtOn } from '../run/requeue.ts';
import { isFinished, type NodeState, type RunState } from '../run/state.ts';
import type { Turn } from '../run/turn.ts';
import { named, quote } from '../words.ts';
import type { Approval, Escalation, LadderStep, ResolutionAction } from './escalation.ts';
import { ABORT, type Advice, adviceOn, bypasses, KEEP_OUTPUT, raiseBudget } from './recommend.ts';

type Draft = Pick<Escalation, 'kind' | 'summary'> & Partial<Escalation> & { advice: Advice[] };

const LOWER_LEVELS = [1, 2, 3, 4] as const;

/** Whether the ladder, with no person there, would get as far as this decision and be allowed to carry it out. */
function isRememberable(
  state: RunState,
  node: NodeState,
  draft: Omit<Draft, 'advice'>,
  action: ResolutionAction,
): boolean {
  const { kind, failure } = draft;
  const isLadders = kind === 'FAILURE' || kind === 'APPROVAL';
  if (!isLadders || failure?.needsPerson || state.workflow.repair === 'off' || node.spec.role) return false;
  if (sharedObstacle(builtOn(state, node))) return false;
  if (action === 'SKIP') return true;
  const runsAgain = action === 'RETRY' || action === 'APPLY_PATCH' || (action === 'APPROVE' && kind === 'APPROVAL');
  return runsAgain && failure?.kind !== 'CONTENT_FILTER' && (node.next === 'check' || !ownObstacle(node));
}

export function open(turn: Turn, node: NodeState, { advice, ...draft }: Draft): void {
  const { head, workflow, escalations } = turn.state;
  const nodeId = node.spec.id;
  const id = `${head.id}.e${escalations.size + 1}`;
  const cause = draft.failure ? failureFingerprint(workflow.name, nodeId, draft.failure) : fingerprint(id);
  const deadlineAt = isFinished(head.status) ? undefined : turn.now + workflow.escalation.timeoutMs;
  const actions = new Set(advice.map(({ action }) => action));
  if (actions.has('RETRY')) actions.add('APPLY_PATCH');
  const escalation: Escalation = {
    id,
    nodeId,
    status: 'OPEN',
    audience: 'HUMAN',
    fingerprint: cause,
    incidentId: fingerprint(draft.kind, cause),
    openedAt: turn.now,
    deadlineAt,
    reminders: 0,
    ladder: [],
    recommendations: advice.map((one, place) => ({ id: `${id}.r${place + 1}`, ...one })),
    actions: [...actions],
    rememberable: draft.failure && [...actions].filter((action) => isRememberable(turn.state, node, draft, action)),
    spent: head.spent,
    ...draft,
  };
  turn.emit('EscalationOpened', { escalation });
  if (deadlineAt !== undefined) turn.order({ type: 'wake', nodeId, at: deadlineAt });
}

/** What each level did, with this reason for those that were never entered. */
export function ladderOf({ climb }: NodeState, notEntered?: string): LadderStep[] {
  const steps = climb?.steps ?? [];
  const missing = LOWER_LEVELS.filter((level) => !steps.some((step) => step.level === level));
  return [...steps, ...(notEntered ? missing.map((level) => ({ level, summary: notEntered })) : [])].sort(
    (a, b) => a.level - b.level,
  );
}

export function logEscalation(turn: Turn, node: NodeState, cause: Cause): void {
  const strategy = cause.failure.kind === 'CIRCUIT_OPEN' ? 'ESCALATE_IMMEDIATELY' : 'ASK';
  const change = inPlace('ESCALATE_HUMAN', node, `Asked a person about ${named(node.spec.id)}.`);
  mutate(turn, node, change, cause, { level: 5, strategy, expectedCost: 0 });
}

export function suggestRepair(turn: Turn, node: NodeState, { failure, diagnosis }: Climb, repair: Repair): void {
  const { summary: detail, expectedCost } = repair;
  const suggestion: Advice = { action: 'APPROVE', title: 'Apply the suggested repair', detail, expectedCost, repair };
  const others = adviceOn(turn.state, node, failure).filter((one) => one.repair?.key !== (repair.key ?? ''));
  const summary = `${named(node.spec.id)} failed with ${quote(failure.message)}, and a repair waits for approval.`;
  open(turn, node, {
    kind: 'APPROVAL',
    summary,
    failure,
    diagnosis,
    ladder: ladderOf(node),
    advice: [suggestion, ...others],
  });
}

function whyAsked({ spec, approved, approvedCode, prior }: NodeState, { code }: Approval): string {
  const id = named(spec.id);
  if (approved && code !== approvedCode)
    return `The code of ${id} has changed since it was approved, so it waits for a new approval.`;
  if (approved) return `${id} has changed since it was approved, and waits for a new approval.`;
  if (!prior?.standsIn) return `${id} waits for approval.`;
  return `${id} took effect in run ${prior.standsIn} and was not undone, so it runs a second time only if it is approved.`;
}

/** Each approval is an incident of its own, as each is of one exact action. */
export function requestApproval(turn: Turn, node: NodeState, approval: Approval): void {
  const id = named(node.spec.id);
  const approve: Advice = {
    action: 'APPROVE',
    title: `Let ${id} run`,
    detail: 'It runs exactly as shown, or asks again.',
    expectedCost: 1,
  };
  const summary = whyAsked(node, approval);
  open(turn, node, { kind: 'APPROVAL', summary, approval, advice: [approve, ...bypasses(node), ABORT] });
}

export function requestBudget(turn: Turn, node: NodeState, limit: string): void {
  const { state } = turn;
  const failure: Failure = { kind: 'BUDGET_EXCEEDED', message: `The run's budget is spent: ${limit}.` };
  const diagnosis = diagnoseFailure(state, node, failure, {});
  logEscalation(turn, node, { failure, diagnosis });
  open(turn, node, {
    kind: 'BUDGET',
    audience: 'RESOURCE_MANAGEMENT',
    incidentId: fingerprint(state.workflow.name, 'BUDGET'),
    summary: `${named(node.spec.id)} cannot go on, as the run's budget is spent: ${limit}.`,
    failure,
    diagnosis,
    ladder: ladderOf(node, 'Nothing is tried once the budget is spent.'),
    advice: [raiseBudget(state.head, turn.now, node.unaffordable), ABORT],
  });
}

export function escalateFlag(turn: Turn, node: NodeState, { failure, diagnosis }: Climb): void {
  const { state } = turn;
  const affected = builtOn(state, node).map(({ spec }) => spec.id);
  const acknowledge = {
    ...KEEP_OUTPUT,
    title: 'Close this',
    detail: 'The run has been aborted, so nothing can be redone in it.',
  };
  open(turn, node, {
    kind: 'FLAGGED_OUTPUT',
    summary: `The output of ${named(node.spec.id)} was flagged as wrong: ${quote(failure.message)}`,
    failure,
    diagnosis,
    affected,
    ladder: ladderOf(node, 'A flagged output goes straight to a person.'),
    advice: state.head.ending ? [acknowledge] : adviceOn(state, node, failure),
  });
}
