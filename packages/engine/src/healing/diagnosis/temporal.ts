import type { Instance } from '../../core/instance.ts';
import type { RunState } from '../../core/state.ts';
import type { Circumstances, PastOutcome, TemporalPattern, Traffic } from '../../model/diagnosis.ts';
import { canResend, isRejection } from '../../model/failure.ts';
import type { Symptoms } from './signatures.ts';

type TemporalFinding = [pattern: TemporalPattern, evidence: string];

const PERSISTENT_AFTER_RUNS = 3;
const INTERMITTENT_AFTER_RUNS = 2;
const TELLING_ERRORS = 5;
const PERSISTENT_SHARE = 0.9;
const INTERMITTENT_SHARE = 0.2;

function fromThisRun({ failure, setbacks }: Symptoms): TemporalFinding | undefined {
  const { kind, retryAfterMs } = failure;
  if (retryAfterMs !== undefined && (canResend(failure) || kind === 'CIRCUIT_OPEN')) {
    return ['TRANSIENT', 'The reply says when to come back.'];
  }
  if (!canResend(failure) && !isRejection(failure)) return ['PERSISTENT', 'The same request would fail the same way.'];
  const repeats = setbacks.filter((setback) => setback.kind === kind && setback.approach === setbacks.at(-1)?.approach);
  return repeats.length > 1 ? ['PERSISTENT', `It has failed this way ${repeats.length} times in this run.`] : undefined;
}

function fromEarlierRuns(history: PastOutcome[] = []): TemporalFinding | undefined {
  const troubled = history.filter((outcome) => outcome !== 'CLEAN').length;
  const streak = history.includes('CLEAN') ? history.indexOf('CLEAN') : history.length;
  if (streak >= PERSISTENT_AFTER_RUNS) return ['PERSISTENT', `It failed in each of the last ${streak} runs too.`];
  if (troubled < INTERMITTENT_AFTER_RUNS) return undefined;
  return ['INTERMITTENT', `It failed in ${troubled} of the last ${history.length} runs too.`];
}

function fromTraffic({ calls, errors }: Traffic = { calls: 0, errors: 0 }): TemporalFinding | undefined {
  if (errors < TELLING_ERRORS || errors / calls < INTERMITTENT_SHARE) return undefined;
  const pattern = errors / calls < PERSISTENT_SHARE ? 'INTERMITTENT' : 'PERSISTENT';
  return [pattern, `Its skill or model has lately failed ${errors} of ${calls} calls, in all runs together.`];
}

export function temporalPatternOf(symptoms: Symptoms, { history, traffic }: Circumstances): TemporalFinding {
  const found = fromThisRun(symptoms) ?? fromEarlierRuns(history) ?? fromTraffic(traffic);
  return found ?? ['TRANSIENT', 'Nothing in its history suggests a lasting fault.'];
}

const EARLIER_ITEMS = 5;

/** How the same step fared in the items or rounds before this one, newest first, and then in earlier runs. */
export function historyOf(state: RunState, { spec: { id } }: Instance, history: PastOutcome[] = []): PastOutcome[] {
  const [, before, number, after] = /^(.*)\[(\d+)\]([^[]*)$/.exec(id) ?? [];
  if (number === undefined) return history;
  const earlier = Array.from({ length: EARLIER_ITEMS }, (_, back) =>
    state.nodes.get(`${before}[${Number(number) - 1 - back}]${after}`),
  );
  const outcomes = earlier.flatMap((node): PastOutcome[] => {
    if (node?.phase.type === 'Done') return [node.climb ? 'HEALED' : 'CLEAN'];
    return node?.escalationId && node.climb ? ['FAILED'] : [];
  });
  return [...outcomes, ...history];
}
