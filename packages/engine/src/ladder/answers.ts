import type { Failure } from '../diagnosis/failure.ts';
import { ReweaveError } from '../errors.ts';
import { changesOf } from '../mutations/from-patch.ts';
import { parsePatch } from '../mutations/patch.ts';
import { complete } from '../run/gate.ts';
import type { InputOf } from '../run/inputs.ts';
import type { NodeState, RunState } from '../run/state.ts';
import type { Turn } from '../run/turn.ts';
import { named } from '../words.ts';
import { uphold } from './blame.ts';
import { fail } from './fail.ts';
import { refusalOf } from './guards.ts';
import { carryOut, climbLadder } from './ladder.ts';
import { complaintOf } from './remedies.ts';
import type { Repair } from './repair.ts';
import { describeVerdicts, isCleared } from './review.ts';

function warnFalsePositive(turn: Turn, { spec }: NodeState, findings: string[]): void {
  turn.warn('FALSE_POSITIVE', spec.id, `The doubt about ${named(spec.id)} was not confirmed. ${findings.join(' ')}`);
}

/** Reviewers can clear an output of blame, but never of a gate that it failed. */
export function reviewed(turn: Turn, node: NodeState, { verdicts, circumstances = {} }: InputOf<'reviewed'>): void {
  const findings = describeVerdicts(verdicts);
  if (isCleared(verdicts)) warnFalsePositive(turn, node, findings);
  if (node.flight?.type !== 'audit') {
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
  node: NodeState,
  json: unknown,
  terms: Pick<Repair, 'level' | 'strategy' | 'proposedBy' | 'decisionId'>,
): Repair {
  const patch = parsePatch(json);
  const changes = changesOf(state, node, patch, terms.level === 5);
  const added = changes.filter(({ type }) => type === 'ADD_NODE').length;
  const summary = changes.map((change) => change.summary).join(' ');
  const feedback = node.climb && complaintOf(node.climb);
  const repair = { ...terms, patch, changes, summary, expectedCost: 1 + added, feedback };
  const refusal = refusalOf(state, node, repair);
  if (refusal) throw new ReweaveError('BAD_USER_INPUT', refusal);
  return repair;
}

function readPlan(state: RunState, node: NodeState, { patch, failure }: InputOf<'planned'>): Repair | Failure {
  try {
    return failure ?? repairFromPatch(state, node, patch, { level: 3, strategy: 'PLANNER', proposedBy: 'planner' });
  } catch (error) {
    if (!(error instanceof ReweaveError)) throw error;
    return { kind: 'INVALID_OUTPUT', message: error.message };
  }
}

/** A planner's patch passes the same guards as any other. A bad one is a failed attempt, and the climb goes on. */
export function planned(turn: Turn, node: NodeState, reply: InputOf<'planned'>): void {
  const plan = readPlan(turn.state, node, reply);
  turn.emit('PlanReceived', { nodeId: node.spec.id, refusal: 'kind' in plan ? plan : undefined });
  if ('kind' in plan || !node.climb) climbLadder(turn, node);
  else carryOut(turn, node, node.climb, plan);
}
