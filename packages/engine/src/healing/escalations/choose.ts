import { nodeOf } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import type { RunState } from '../../core/state.ts';
import { ReweaveError, refuseInput } from '../../model/errors.ts';
import { whoMayDecide, whyRuledOut } from '../../model/records/approvers.ts';
import type { Decision, Escalation, Recommendation, ResolutionAction } from '../../model/records/escalation.ts';
import type { Cause } from '../mutations/log.ts';
import { restrictionOf } from './restriction.ts';

export interface Choice {
  escalation: Escalation;
  action: ResolutionAction;
  recommendation?: Recommendation;
}

const DECIDED: Record<ResolutionAction, string> = {
  APPROVE: 'approved this',
  RETRY: 'retried this',
  APPLY_PATCH: 'applied a patch to this',
  PROVIDE_OUTPUT: 'supplied its output',
  SKIP: 'skipped this',
  RAISE_BUDGET: 'raised the budget',
  ABORT: 'aborted the run',
  REJECT: 'rejected this',
};

function findOpen(state: RunState, id: string): Escalation {
  const escalation = state.escalations.get(id);
  if (!escalation) throw new ReweaveError('NOT_FOUND', `There is no escalation ${id}.`);
  const { resolution, status } = escalation;
  if (!resolution) return escalation;
  const { by, action, note } = resolution;
  const how =
    status === 'EXPIRED'
      ? 'This has expired'
      : action
        ? `${by} has already ${DECIDED[action]}`
        : `${by} has closed this`;
  throw new ReweaveError('CONFLICT', `${how}${note ? `: ${note}` : '.'}`);
}

/** The decisions that bypass the approvals of the steps inside a node, and so need those steps' approvers too. */
const PASSING_OVER: ResolutionAction[] = ['PROVIDE_OUTPUT', 'SKIP', 'APPLY_PATCH'];

function checkDecider(state: RunState, { escalation, action }: Choice, decision: Decision): void {
  const passesOver = PASSING_OVER.includes(action) && !escalation.ofRun;
  const restriction = (passesOver && restrictionOf(state, nodeOf(state, escalation.nodeId))) || escalation.restriction;
  if (!restriction) return;
  const why = whyRuledOut(restriction, decision);
  if (why) throw new ReweaveError('FORBIDDEN', `${why} ${whoMayDecide(restriction)}`);
  if (decision.remember) refuseInput('This step has `approve.by`, so a decision on it cannot be remembered.');
}

const USED_BY = { output: 'PROVIDE_OUTPUT', patch: 'APPLY_PATCH', budget: 'RAISE_BUDGET', with: 'APPROVE' } as const;

/** What a decision comes to. A field that it would not use is refused, as whoever sent it expects it to have effect. */
export function choose(state: RunState, escalationId: string, decision: Decision): Choice {
  const choice = actionOf(state, escalationId, decision);
  const { escalation, action } = choice;
  checkDecider(state, choice, decision);
  for (const [field, user] of Object.entries(USED_BY) as [keyof typeof USED_BY, ResolutionAction][]) {
    // Clients send null for what they leave out.
    if (action !== user && (decision[field] ?? undefined) !== undefined)
      refuseInput(`${action} takes no \`${field}\`, so nothing was decided. That field goes with ${user}.`);
  }
  if (decision.remember && !(escalation.rememberable ?? escalation.actions).includes(action))
    refuseInput(`${action} would never be applied to a later failure like this, so it cannot be remembered.`);
  return choice;
}

/** A bare `APPROVE` approves what waits for approval, or else the best recommendation. */
function actionOf(state: RunState, escalationId: string, { action: given, recommendationId }: Decision): Choice {
  const escalation = findOpen(state, escalationId);
  const { recommendations, actions } = escalation;

  if (recommendationId !== undefined) {
    const recommendation = recommendations.find(({ id }) => id === recommendationId);
    if (!recommendation) refuseInput(`Escalation ${escalationId} has no recommendation ${recommendationId}.`);
    const { action } = recommendation;
    if (given && given !== 'APPROVE' && given !== action)
      refuseInput(`That recommendation is to ${action}, not to ${given}.`);
    return { escalation, action, recommendation };
  }
  if (!given) refuseInput('A decision needs an `action` or a `recommendationId`.');
  const matching = recommendations.find(({ action }) => action === given && action !== 'APPLY_PATCH');
  const recommendation =
    matching ?? (given === 'APPROVE' && escalation.kind !== 'QUESTION' ? recommendations[0] : undefined);
  const action = recommendation?.action ?? given;
  if (!actions.includes(action))
    refuseInput(`Escalation ${escalationId} cannot be resolved with ${given}. It takes ${actions.join(', ')}.`);
  return { escalation, action, recommendation };
}

/** What the log gives as the cause of a change that a person decided on. An approval has no failure behind it. */
export function causeOfEscalation({ climb }: Instance, { failure, diagnosis, summary }: Escalation): Cause {
  return {
    failure: failure ?? { kind: 'BLOCKED', message: summary },
    diagnosis: diagnosis ?? { system: 'OMISSION', decomposition: 'NODE', temporal: 'PERSISTENT', evidence: [summary] },
    breakers: climb?.circumstances.breakers,
  };
}
