import { resumeOf } from '../../core/phase.ts';
import { answersItself, isPerformed, modelsOf } from '../../model/action.ts';
import { backoffMs } from '../../model/backoff.ts';
import { ALL_CLOSED } from '../../model/breaker.ts';
import { canResend, isOutage, isRejection, isTooBig } from '../../model/failure.ts';
import { callsModels } from '../../model/method.ts';
import { hasTriesLeft, triesOf } from '../../model/records/climb.ts';
import type { Repair } from '../../model/records/repair.ts';
import { formatDuration, named } from '../../model/words.ts';
import { presentSuspicion } from '../culprit/suspicion.ts';
import { answeringParts } from '../mutations/apply.ts';
import { condense } from './condense.ts';
import { canSplit } from './level-2.ts';
import { authorOf, substituteModelsFor } from './models.ts';
import { override } from './overrides.ts';
import { alternatives, feedbackOf, loopBack, switchModel } from './remedies.ts';
import type { Offers, Situation } from './situation.ts';

function* resend(situation: Situation): Generator<Repair> {
  const { state, node, climb, random } = situation;
  const { policy } = state.workflow;
  const { retryAfterMs } = climb.failure;
  if (!canResend(climb.failure) || !hasTriesLeft(node.spec, climb) || (retryAfterMs ?? 0) > policy.retry.maxWaitMs)
    return;
  const delayMs = retryAfterMs ?? backoffMs(policy, climb.tries, random);
  const what = resumeOf(node) === 'gate' ? `the check of ${named(node.spec.id)}` : named(node.spec.id);
  const summary = `Tried ${what} again after ${formatDuration(delayMs)}${retryAfterMs === undefined ? '' : ', as the reply asked'}.`;
  yield loopBack(situation, summary, { level: 1, strategy: retryAfterMs === undefined ? 'RETRY' : 'WAIT', delayMs });
}

function* amend(situation: Situation): Generator<Repair> {
  const { state, node, climb } = situation;
  const { action } = node.spec.method;
  const canListen = callsModels(action) || (isPerformed(action) && action.type !== 'join' && action.type !== 'pick');
  const hasListeners = canListen || answeringParts(state, node).length > 0;
  if (!hasListeners || !hasTriesLeft(node.spec, climb) || climb.level > 1) return;
  const grounds = presentSuspicion(node)?.grounds;
  const summary = grounds
    ? `Asked ${named(node.spec.id)} again, as ${grounds}`
    : `Tried ${named(node.spec.id)} again, telling it what was wrong with its answer.`;
  yield loopBack(situation, summary, { level: 1, strategy: 'FEEDBACK', feedback: feedbackOf(climb) });
}

/** A better model where the answer was the trouble, and in any case the skills that the author offers. */
function* replace(situation: Situation): Generator<Repair> {
  const { state, node, climb } = situation;
  const { failure } = climb;
  if (isRejection(failure) || isTooBig(failure) || failure.kind === 'EMPTY_OUTPUT') {
    const substitutes = substituteModelsFor(state, node);
    const higher = substitutes.find(({ tier }) => tier > (authorOf(state, node)?.tier ?? Infinity));
    const next = substitutes.find(({ id }) => isRejection(failure) && modelsOf(node.spec.method.action).includes(id));
    yield* switchModel(situation, higher?.id, { level: 1, strategy: 'HIGHER_TIER', key: 'tier' });
    // Each model of the chain gets its turn.
    const key = climb.tried.includes('model') ? `model:${next?.id}` : 'model';
    yield* switchModel(situation, next?.id, { level: 1, strategy: 'OTHER_MODEL', key });
  }
  yield* alternatives(situation, 1, 'ALTERNATIVE_SKILL');
}

function whyNoResend({ state, node, climb }: Situation): string {
  const { failure } = climb;
  const { maxWaitMs } = state.workflow.policy.retry;
  if (!canResend(failure) && !isRejection(failure)) return 'The same request would fail again';
  if ((failure.retryAfterMs ?? 0) > maxWaitMs)
    return `The wait that the reply asks for is over ${formatDuration(maxWaitMs)}`;
  const tries = triesOf(node.spec);
  if (hasTriesLeft(node.spec, climb)) return 'Another try would give the same answer';
  return tries === 1 ? 'Its one try is spent' : `Its ${tries} tries are spent`;
}

/** Level 1 fixes the node: again as it is, with the gate's complaint, on another model, or by another skill. */
export function* fixTheNode(situation: Situation): Offers {
  const { node, climb } = situation;
  const { failure, diagnosis } = climb;
  if (failure.kind === 'CIRCUIT_OPEN') return yield* override(situation);
  if (resumeOf(node) === 'gate') {
    yield* resend(situation);
    return `Its check could not answer. ${whyNoResend(situation)}.`;
  }
  if (!answersItself(node.spec.method.action)) return 'It has no action of its own that another try would change.';
  if (failure.kind === 'BLOCKED') return 'It lacks an input, which another try would not give it.';
  if (canSplit(situation)) return 'It is too big, which another try would not change.';
  yield* condense(situation);

  if (diagnosis.cognitive === 'CONFIDENT_INCORRECT') {
    if (climb.rejections === 1) yield* amend(situation);
    return 'It is sure of a wrong answer, so another try would give the same.';
  }
  if (isRejection(failure)) {
    if (climb.rejections === 1) yield* amend(situation);
    yield* replace(situation);
    yield* amend(situation);
  } else {
    const { node: own, skill } = climb.circumstances.breakers ?? ALL_CLOSED;
    if (diagnosis.temporal === 'TRANSIENT' && own !== 'OPEN' && skill !== 'OPEN') yield* resend(situation);
    yield* replace(situation);
    yield* resend(situation);
  }
  return `${whyNoResend(situation)}, and it has no other ${isOutage(failure) ? 'healthy route' : 'model or skill to turn to'}.`;
}
