import { diagnoseFailure } from '../diagnosis/diagnose.ts';
import { type Failure, isOutage } from '../diagnosis/failure.ts';
import { failureFingerprint, fingerprint } from '../diagnosis/fingerprint.ts';
import type { Json } from '../json.ts';
import type { Climb } from '../ladder/climb.ts';
import { ownObstacle, sharedObstacle } from '../ladder/guards.ts';
import { skillsFor } from '../ladder/level-2.ts';
import type { Repair } from '../ladder/repair.ts';
import { type Cause, inPlace, mutate } from '../mutations/log.ts';
import { builtOn } from '../run/requeue.ts';
import { isFinished, type NodeState, type RunState } from '../run/state.ts';
import type { Turn } from '../run/turn.ts';
import { named, quote } from '../words.ts';
import type { Audience, Escalation, LadderStep } from './escalation.ts';
import { ABORT, type Advice, adviceOn, bypasses, KEEP_OUTPUT, raiseBudget } from './recommend.ts';

type Draft = Pick<Escalation, 'kind' | 'summary'> & Partial<Escalation> & { advice: Advice[] };

const LOWER_LEVELS = [1, 2, 3, 4] as const;

function open(turn: Turn, node: NodeState, { advice, ...draft }: Draft): void {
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
    spent: head.spent,
    ...draft,
  };
  turn.emit('EscalationOpened', { escalation });
  if (deadlineAt !== undefined) turn.order({ type: 'wake', nodeId, at: deadlineAt });
}

/** What each level did, with this reason for those that were never entered. */
function ladderOf({ climb }: NodeState, notEntered?: string): LadderStep[] {
  const steps = climb?.steps ?? [];
  const missing = LOWER_LEVELS.filter((level) => !steps.some((step) => step.level === level));
  return [...steps, ...(notEntered ? missing.map((level) => ({ level, summary: notEntered })) : [])].sort(
    (a, b) => a.level - b.level,
  );
}

function logEscalation(turn: Turn, node: NodeState, cause: Cause): void {
  const strategy = cause.failure.kind === 'CIRCUIT_OPEN' ? 'ESCALATE_IMMEDIATELY' : 'ASK';
  const change = inPlace('ESCALATE_HUMAN', node, `Asked a person about ${named(node.spec.id)}.`);
  mutate(turn, node, change, cause, { level: 5, strategy, expectedCost: 0 });
}

function audienceOf(state: RunState, failure: Failure): Audience {
  if (isOutage(failure)) return 'INFRASTRUCTURE';
  const lacking = state.nodes.has(failure.blockedOn ?? '') ? undefined : (failure.blockedOn ?? failure.topic);
  return lacking !== undefined && skillsFor(state, [lacking]).length === 0 ? 'SKILL_ACQUISITION' : 'HUMAN';
}

function summaryOf(node: NodeState, failure: Failure, affected: NodeState[]): string {
  const id = named(node.spec.id);
  const error = quote(failure.message);
  const obstacle = sharedObstacle(affected) ?? (node.next === 'check' ? undefined : ownObstacle(node));
  const helper = node.climb?.helperFailure;
  if (node.output !== undefined)
    return `The output of ${id} seems wrong (${error}), and ${obstacle ?? 'no repair is left'}.`;
  if (node.next === 'check') return `The check of ${id} cannot answer: ${error}`;
  if (isOutage(failure) && !obstacle) return `${id} has no route that works: ${error}`;
  return `${id} failed with ${error}, ${helper ? `${helper}, ` : ''}and ${obstacle ?? 'no repair is left'}.`;
}

/** A node whose routes are all down is parked on their breakers, and all that are parked on the same share an incident. */
function parking(node: NodeState, failure: Failure): Partial<Escalation> {
  const failures = failure.causes?.map((cause) => cause.failure) ?? [failure];
  const parkedOn = [...new Set(failures.flatMap(({ breakerId }) => breakerId ?? []))].sort();
  if (!isOutage(failure) || parkedOn.length === 0 || (node.next !== 'check' && ownObstacle(node))) return {};
  return failure.causes ? { parkedOn, incidentId: fingerprint(...parkedOn) } : { parkedOn };
}

/** Level 5. The rubber-stamp guard lets no package through that is silent on a lower level. */
export function escalateFailure(turn: Turn, node: NodeState, cause: Cause): void {
  const { state } = turn;
  const { failure, diagnosis } = cause;
  const isOff = state.workflow.repair === 'off';
  const affected = builtOn(state, node);
  if (!isOff && !node.climb?.steps.length) {
    const warning = `${named(node.spec.id)} reached a person with no lower level entered, so each was made to say why.`;
    turn.warn('RUBBER_STAMP', node.spec.id, warning);
  }
  logEscalation(turn, node, cause);
  open(turn, node, {
    kind: 'FAILURE',
    audience: audienceOf(state, failure),
    summary: summaryOf(node, failure, affected),
    failure,
    diagnosis,
    ladder: ladderOf(
      node,
      isOff ? 'The workflow has `repair: off`.' : 'Whatever it tried would run the action again, which is not safe.',
    ),
    advice: adviceOn(state, node, failure),
    affected: node.output === undefined ? undefined : affected.map(({ spec }) => spec.id),
    ...(isOff ? {} : parking(node, failure)),
  });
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

/** Each approval is an incident of its own, as each is of one exact action. */
export function requestApproval(turn: Turn, node: NodeState, approval: { action: Json; digest: string }): void {
  const id = named(node.spec.id);
  const approve: Advice = {
    action: 'APPROVE',
    title: `Let ${id} run`,
    detail: 'It runs exactly as shown, or asks again.',
    expectedCost: 1,
  };
  const summary = node.approved
    ? `${id} has changed since it was approved, and waits for a new approval.`
    : `${id} waits for approval.`;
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
    advice: [raiseBudget(state.head, turn.now), ABORT],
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
