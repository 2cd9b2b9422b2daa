import type { PastOutcome, TemporalPattern } from './diagnosis.ts';
import { canResend, isRejection } from './failure.ts';
import type { Symptoms } from './signatures.ts';

const PERSISTENT_AFTER_RUNS = 3;
const INTERMITTENT_AFTER_RUNS = 2;

/** From the kind of the error, then from this run, then from earlier runs (newest first). */
export function temporalOf({ failure, setbacks }: Symptoms, history: PastOutcome[] = []): [TemporalPattern, string] {
  const { kind, retryAfterMs } = failure;
  if (retryAfterMs !== undefined && (canResend(failure) || kind === 'CIRCUIT_OPEN')) {
    return ['TRANSIENT', 'The reply says when to come back.'];
  }
  if (!canResend(failure) && !isRejection(failure)) return ['PERSISTENT', 'The same request would fail the same way.'];
  const repeats = setbacks.filter((setback) => setback.kind === kind && setback.approach === setbacks.at(-1)?.approach);
  if (repeats.length > 1) return ['PERSISTENT', `It has failed this way ${repeats.length} times in this run.`];
  const troubled = history.filter((outcome) => outcome !== 'CLEAN').length;
  const streak = history.includes('CLEAN') ? history.indexOf('CLEAN') : history.length;
  if (streak >= PERSISTENT_AFTER_RUNS) return ['PERSISTENT', `It failed in each of the last ${streak} runs too.`];
  if (troubled >= INTERMITTENT_AFTER_RUNS)
    return ['INTERMITTENT', `It failed in ${troubled} of the last ${history.length} runs too.`];
  return ['TRANSIENT', 'Nothing in its history suggests a lasting fault.'];
}
