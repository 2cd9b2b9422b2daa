import { ReweaveError } from '../errors.ts';
import type { Cause } from '../mutations/log.ts';
import type { NodeState, RunState } from '../run/state.ts';
import type { Decision, Escalation, Recommendation, ResolutionAction } from './escalation.ts';

export interface Choice {
  escalation: Escalation;
  action: ResolutionAction;
  recommendation?: Recommendation;
}

function openEscalation(state: RunState, id: string): Escalation {
  const escalation = state.escalations.get(id);
  if (!escalation) throw new ReweaveError('NOT_FOUND', `There is no escalation ${id}.`);
  const { resolution, status } = escalation;
  if (!resolution) return escalation;
  const { by, action, note } = resolution;
  const how =
    status === 'EXPIRED' ? 'expired' : action ? `was decided by ${by}, who chose ${action}` : `was closed by ${by}`;
  throw new ReweaveError('CONFLICT', `Escalation ${id} already ${how}${note ? `: ${note}` : '.'}`);
}

/** What a decision comes to. A bare `APPROVE` approves what waits for approval, or else the best recommendation. */
export function choose(state: RunState, escalationId: string, { action: given, recommendationId }: Decision): Choice {
  const escalation = openEscalation(state, escalationId);
  const { recommendations, actions } = escalation;
  const refusal = (message: string): ReweaveError => new ReweaveError('BAD_USER_INPUT', message);
  if (recommendationId !== undefined) {
    const recommendation = recommendations.find(({ id }) => id === recommendationId);
    if (!recommendation) throw refusal(`Escalation ${escalationId} has no recommendation ${recommendationId}.`);
    const { action } = recommendation;
    if (given && given !== 'APPROVE' && given !== action)
      throw refusal(`That recommendation is to ${action}, not to ${given}.`);
    return { escalation, action, recommendation };
  }
  if (!given) throw refusal('A decision needs an `action` or a `recommendationId`.');
  const matching = recommendations.find(({ action }) => action === given && action !== 'APPLY_PATCH');
  const recommendation = matching ?? (given === 'APPROVE' ? recommendations[0] : undefined);
  const action = recommendation?.action ?? given;
  if (!actions.includes(action))
    throw refusal(`Escalation ${escalationId} cannot be resolved with ${given}. It takes ${actions.join(', ')}.`);
  return { escalation, action, recommendation };
}

/** What the log gives as the cause of a change that a person decided on. An approval has no failure behind it. */
export function causeOfEscalation({ climb }: NodeState, { failure, diagnosis, summary }: Escalation): Cause {
  return {
    failure: failure ?? { kind: 'BLOCKED', message: summary },
    diagnosis: diagnosis ?? { system: 'OMISSION', decomposition: 'NODE', temporal: 'PERSISTENT', evidence: [summary] },
    breakers: climb?.circumstances.breakers,
  };
}
