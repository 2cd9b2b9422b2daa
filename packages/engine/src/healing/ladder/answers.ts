import type { InputOf } from '../../core/inputs.ts';
import type { Instance } from '../../core/instance.ts';
import { flightOf } from '../../core/phase.ts';
import type { RunState } from '../../core/state.ts';
import type { Turn } from '../../core/turn.ts';
import { ReweaveError } from '../../model/errors.ts';
import type { Failure } from '../../model/failure.ts';
import { parsePatch } from '../../model/records/patch.ts';
import type { Repair } from '../../model/records/repair.ts';
import { named } from '../../model/words.ts';
import { complete } from '../../steps/gate.ts';
import { changesOfPatch } from '../mutations/from-patch.ts';
import { uphold } from './blame.ts';
import { fail } from './fail.ts';
import { objectionTo } from './guards.ts';
import { applyOrSuggest, climbLadder } from './ladder.ts';
import { feedbackOf } from './remedies.ts';
import { describeVerdicts, isCleared } from './review.ts';

function warnFalsePositive(turn: Turn, { spec }: Instance, findings: string[]): void {
  turn.warn('FALSE_POSITIVE', spec.id, `The doubt about ${named(spec.id)} was not confirmed. ${findings.join(' ')}`);
}

/** Reviewers can clear an output of blame, but never of a gate that it failed. */
export function reviewed(turn: Turn, node: Instance, { verdicts, circumstances = {} }: InputOf<'reviewed'>): void {
  const findings = describeVerdicts(verdicts);
  if (isCleared(verdicts)) warnFalsePositive(turn, node, findings);
  if (flightOf(node)?.type !== 'audit') {
    turn.emit('OutputReviewed', { nodeId: node.spec.id, verdicts });
    if (isCleared(verdicts) && node.output !== undefined) uphold(turn, node);
    else climbLadder(turn, node);
  } else if (isCleared(verdicts) || verdicts.length === 0) {
    complete(turn, node, {});
  } else {
    fail(turn, node, { failure: { kind: 'CHECK_FAILED', message: findings.join(' ') }, circumstances, verdicts });
  }
}

/** The repair that a patch stands for, once it has passed the guards. Throws the reason if it does not. */
export function repairFromPatch(
  state: RunState,
  node: Instance,
  json: unknown,
  terms: Pick<Repair, 'level' | 'strategy' | 'proposedBy' | 'decisionId'>,
): Repair {
  const patch = parsePatch(json);
  const changes = changesOfPatch(state, node, patch, terms.level === 5);
  const added = changes.filter(({ type }) => type === 'ADD_NODE').length;
  const summary = changes.map((change) => change.summary).join(' ');
  const feedback = node.climb && feedbackOf(node.climb);
  const repair = { ...terms, patch, changes, summary, expectedCost: 1 + added, feedback };
  const refusal = objectionTo(state, node, repair);
  if (refusal) throw new ReweaveError('BAD_USER_INPUT', refusal);
  return repair;
}

function readPlan(state: RunState, node: Instance, { patch, failure }: InputOf<'planned'>): Repair | Failure {
  try {
    return failure ?? repairFromPatch(state, node, patch, { level: 3, strategy: 'PLANNER', proposedBy: 'planner' });
  } catch (error) {
    if (!(error instanceof ReweaveError)) throw error;
    return { kind: 'INVALID_OUTPUT', message: error.message };
  }
}

/** A planner's patch passes the same guards as any other. A bad one is a failed attempt, and the climb goes on. */
export function planned(turn: Turn, node: Instance, reply: InputOf<'planned'>): void {
  const plan = readPlan(turn.state, node, reply);
  turn.emit('PlanReceived', { nodeId: node.spec.id, refusal: 'kind' in plan ? plan : undefined });
  if ('kind' in plan || !node.climb) climbLadder(turn, node);
  else applyOrSuggest(turn, node, node.climb, plan);
}
