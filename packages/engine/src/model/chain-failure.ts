import { canResend, FAILURE_RULES, type Failure, isTooBig, type ModelFailure } from './failure.ts';

/** Lower is more telling: first what ended the walk, then what a retry can pass, then what a split can. */
function rank(failure: Failure): number {
  if (!FAILURE_RULES[failure.kind].nextModel) return 0;
  if (canResend(failure) && failure.retryAfterMs === undefined) return 1;
  if (isTooBig(failure)) return 2;
  if (failure.retryAfterMs !== undefined && (canResend(failure) || failure.kind === 'CIRCUIT_OPEN')) return 3;
  return failure.kind === 'CIRCUIT_OPEN' ? 5 : 4;
}

/** The failure of a whole walk of a fallback chain, led by the cause that says most about what to do next. */
export function chainFailure(causes: ModelFailure[]): Failure {
  const [lead] = causes
    .map((cause) => cause.failure)
    .sort((a, b) => rank(a) - rank(b) || (a.retryAfterMs ?? 0) - (b.retryAfterMs ?? 0));
  if (!lead) return { kind: 'MODEL_UNAVAILABLE', message: 'No model is left to ask.' };
  if (causes.length === 1) return { ...lead, causes };
  return { ...lead, message: causes.map(({ model, failure }) => `${model}: ${failure.message}`).join('; '), causes };
}
