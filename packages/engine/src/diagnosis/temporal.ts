import type { Circumstances } from '../run/inputs.ts';
import type { PastOutcome, TemporalPattern, Traffic } from './diagnosis.ts';
import { canResend, isRejection } from './failure.ts';
import type { Symptoms } from './signatures.ts';

type Finding = [pattern: TemporalPattern, evidence: string];

const PERSISTENT_AFTER_RUNS = 3;
const INTERMITTENT_AFTER_RUNS = 2;
const TELLING_ERRORS = 5;
const PERSISTENT_SHARE = 0.9;
const INTERMITTENT_SHARE = 0.2;

function fromThisRun({ failure, setbacks }: Symptoms): Finding | undefined {
  const { kind, retryAfterMs } = failure;
  if (retryAfterMs !== undefined && (canResend(failure) || kind === 'CIRCUIT_OPEN')) {
    return ['TRANSIENT', 'The reply says when to come back.'];
  }
  if (!canResend(failure) && !isRejection(failure)) return ['PERSISTENT', 'The same request would fail the same way.'];
  const repeats = setbacks.filter((setback) => setback.kind === kind && setback.approach === setbacks.at(-1)?.approach);
  return repeats.length > 1 ? ['PERSISTENT', `It has failed this way ${repeats.length} times in this run.`] : undefined;
}

function fromEarlierRuns(history: PastOutcome[] = []): Finding | undefined {
  const troubled = history.filter((outcome) => outcome !== 'CLEAN').length;
  const streak = history.includes('CLEAN') ? history.indexOf('CLEAN') : history.length;
  if (streak >= PERSISTENT_AFTER_RUNS) return ['PERSISTENT', `It failed in each of the last ${streak} runs too.`];
  if (troubled < INTERMITTENT_AFTER_RUNS) return undefined;
  return ['INTERMITTENT', `It failed in ${troubled} of the last ${history.length} runs too.`];
}

function fromTraffic({ calls, errors }: Traffic = { calls: 0, errors: 0 }): Finding | undefined {
  if (errors < TELLING_ERRORS || errors / calls < INTERMITTENT_SHARE) return undefined;
  const pattern = errors / calls < PERSISTENT_SHARE ? 'INTERMITTENT' : 'PERSISTENT';
  return [pattern, `Its skill or model has lately failed ${errors} of ${calls} calls, in all runs together.`];
}

export function temporalOf(symptoms: Symptoms, { history, traffic }: Circumstances): Finding {
  const found = fromThisRun(symptoms) ?? fromEarlierRuns(history) ?? fromTraffic(traffic);
  return found ?? ['TRANSIENT', 'Nothing in its history suggests a lasting fault.'];
}
