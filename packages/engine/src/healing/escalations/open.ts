import type { Instance } from '../../core/instance.ts';
import { builtOn } from '../../core/invalidate.ts';
import { isFinished, type RunState } from '../../core/state.ts';
import type { Turn } from '../../core/turn.ts';
import type { Failure } from '../../model/failure.ts';
import { failureFingerprint, fingerprint } from '../../model/fingerprint.ts';
import type { Climb } from '../../model/records/climb.ts';
import type { Escalation, LadderStep, ResolutionAction } from '../../model/records/escalation.ts';
import type { Repair } from '../../model/records/repair.ts';
import { named, quoteMessage } from '../../model/words.ts';
import { diagnoseFailure } from '../diagnosis/diagnose.ts';
import { sharedObstacle } from '../ladder/guards.ts';
import { type Cause, inPlace, mutate } from '../mutations/log.ts';
import { closeEscalation } from './close.ts';
import { isSafeToRetry } from './parking.ts';
import { ABORT, type Advice, KEEP_OUTPUT, raiseBudget, recommendationsFor } from './recommend.ts';
import { ownRestrictionOf } from './restriction.ts';

type Draft = Pick<Escalation, 'kind' | 'summary'> & Partial<Escalation> & { advice: Advice[] };

const LOWER_LEVELS = [1, 2, 3, 4] as const;

/** Whether the ladder, with no person there, would get as far as this decision and be allowed to carry it out. */
function isRememberable(
  state: RunState,
  node: Instance,
  draft: Omit<Draft, 'advice'>,
  action: ResolutionAction,
): boolean {
  const { kind, failure } = draft;
  const isLadders = kind === 'FAILURE' || kind === 'APPROVAL';
  if (!isLadders || failure?.atMax || failure?.needsPerson || state.workflow.repair === 'off' || node.spec.role)
    return false;
  if (sharedObstacle(builtOn(state, node))) return false;
  if (action === 'SKIP') return true;
  const runsAgain = action === 'RETRY' || action === 'APPLY_PATCH' || (action === 'APPROVE' && kind === 'APPROVAL');
  return runsAgain && failure?.kind !== 'CONTENT_FILTER' && isSafeToRetry(node);
}

export function openEscalation(turn: Turn, node: Instance, { advice, ...draft }: Draft): void {
  const { head, workflow, escalations } = turn.state;
  const nodeId = node.spec.id;
  const id = `${head.id}.e${escalations.size + 1}`;
  const cause = draft.failure ? failureFingerprint(workflow.name, nodeId, draft.failure) : fingerprint(id);
  const { deadlineAt } = {
    deadlineAt: isFinished(head.status) ? undefined : turn.now + workflow.escalation.timeoutMs,
    ...draft,
  };
  const actions = new Set(advice.map(({ action }) => action));
  if (actions.has('RETRY')) actions.add('APPLY_PATCH');
  // A budget is the run's, whichever node it stopped at.
  const restriction = draft.kind === 'BUDGET' || draft.ofRun ? undefined : ownRestrictionOf(turn.state, node);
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
    // A remembered decision would be taken again in runs that its maker may not decide.
    ...(restriction && { restriction, rememberable: [] }),
  };
  // A node has one at a time. A parked node's is still open while its probe is out.
  if (!draft.ofRun) closeEscalation(turn, node, { note: 'Another escalation has taken its place.' });
  turn.emit('EscalationOpened', { escalation });
  if (deadlineAt !== undefined) turn.order({ type: 'wake', nodeId, at: deadlineAt });
}

/** What each level did, with this reason for those that were never entered. */
export function ladderOf({ climb }: Instance, notEntered?: string): LadderStep[] {
  const steps = climb?.steps ?? [];
  const missing = LOWER_LEVELS.filter((level) => !steps.some((step) => step.level === level));
  return [...steps, ...(notEntered ? missing.map((level) => ({ level, summary: notEntered })) : [])].sort(
    (a, b) => a.level - b.level,
  );
}

export function logEscalation(turn: Turn, node: Instance, cause: Cause): void {
  const strategy = cause.failure.kind === 'CIRCUIT_OPEN' ? 'ESCALATE_IMMEDIATELY' : 'ASK';
  const change = inPlace('ESCALATE_HUMAN', node, `Asked a person about ${named(node.spec.id)}.`);
  mutate(turn, node, change, cause, { level: 5, strategy, expectedCost: 0 });
}

export function suggestRepair(turn: Turn, node: Instance, { failure, diagnosis }: Climb, repair: Repair): void {
  const { summary: detail, expectedCost } = repair;
  const suggestion: Advice = { action: 'APPROVE', title: 'Apply the suggested repair', detail, expectedCost, repair };
  const others = recommendationsFor(turn.state, node, failure).filter((one) => one.repair?.key !== (repair.key ?? ''));
  const summary = `${named(node.spec.id)} failed with ${quoteMessage(failure.message)}, and a repair waits for approval.`;
  openEscalation(turn, node, {
    kind: 'APPROVAL',
    summary,
    failure,
    diagnosis,
    ladder: ladderOf(node),
    advice: [suggestion, ...others],
  });
}

export function requestBudget(turn: Turn, node: Instance, limit: string): void {
  const { state } = turn;
  const failure: Failure = { kind: 'BUDGET_EXCEEDED', message: `The run's budget is spent: ${limit}.` };
  const diagnosis = diagnoseFailure(state, node, failure, {});
  logEscalation(turn, node, { failure, diagnosis });
  openEscalation(turn, node, {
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

export function escalateFlag(turn: Turn, node: Instance, { failure, diagnosis }: Climb, incidentId?: string): void {
  const { state } = turn;
  const affected = builtOn(state, node).map(({ spec }) => spec.id);
  const acknowledge = {
    ...KEEP_OUTPUT,
    title: 'Close this',
    detail: 'The run has been aborted, so nothing can be redone in it.',
  };
  openEscalation(turn, node, {
    kind: 'FLAGGED_OUTPUT',
    ...(incidentId && { incidentId }),
    summary: `The output of ${named(node.spec.id)} was flagged as wrong: ${quoteMessage(failure.message)}`,
    failure,
    diagnosis,
    affected,
    ladder: ladderOf(node, 'A flagged output goes straight to a person.'),
    advice: state.head.ending ? [acknowledge] : recommendationsFor(state, node, failure),
  });
}
