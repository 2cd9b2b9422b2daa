// What a route's limit is taken to be, from the calls that passed before it refused one.

export interface Estimate {
  /** The calls a second that the route lets pass. Absent while calls are not spaced. */
  limit?: number;
  /** The pace to go on at. */
  perSecond: number;
  /** For how many calls to stay under the limit, before trying whether it has risen. */
  calm: number;
  /** How many calls passed at once when they were not spaced, and how many a second that made with the wait after them. */
  burst: number;
  unspaced: number;
}

/** The calls that passed between two refusals. */
export interface Stretch {
  from: number;
  to: number;
  passed: number;
  /** What the pace had risen to at its end. */
  reached: number;
  /** The one that it began with. */
  estimate: Estimate;
}

export const KEPT_CALLS = 128;

const SECOND_MS = 1000;
/** In calls a second. */
const PACES = { slowest: 1 / 15, slowestGuess: 2, unspaced: 10_000 };
/** The share of the limit at which calls go on. It allows for the network, which may bring two closer together. */
const MARGIN = 0.96;
const DEEPEST_CUT = 0.5;
const LEAST_CUT = 0.95;
/** Two limits within this ratio are one limit, measured twice. */
const AGREEMENT = 1.2;
/** Spacing that gets this many times fewer calls through than none does is not what the route wants. */
const FUTILITY = 3;
/** A limit that is known is tried again after `waits` times the wait that trying it cost. */
const CALM = { unsure: 10, least: 15, waits: 20, longestMs: 20_000 };

export const FIRST_ESTIMATE: Estimate = { perSecond: PACES.slowestGuess, calm: 1, burst: 1, unspaced: 0 };

/** The calls a second that passed just before the refusal. That is the limit, if the route counts calls in a window. */
function lastRateOf({ to, reached, estimate }: Stretch, passedAt: number[]): number {
  const spanMs = SECOND_MS * Math.max(1, estimate.limit === undefined ? 0 : 3 / reached);
  const passed = passedAt.filter((at) => at > to - spanMs);
  const measuredMs = passed.length < KEPT_CALLS ? spanMs : Math.max(to - Math.min(...passed), SECOND_MS / 10);
  return (passed.length * SECOND_MS) / measuredMs;
}

/** The least rate at which a bucket that holds one burst must refill, for these calls to have passed. */
function refillRateOf(passedAt: number[], burst: number): number {
  const last = Math.max(...passedAt);
  const beyondBurst = passedAt.slice(0, -Math.ceil(burst));
  return Math.max(
    0,
    ...beyondBurst.map((at, index) => ((beyondBurst.length - index) * SECOND_MS) / Math.max(last - at, 1)),
  );
}

function limitAfter(stretch: Stretch, before: number, passedAt: number[], now: number): number {
  const { from, passed, reached, estimate } = stretch;
  const lastRate = lastRateOf(stretch, passedAt);
  // A pace under the limit that lasted for more than a second's calls was about right, and the network bunched two.
  const wasNearly = passed > lastRate + 1;
  const probed = Math.max(Math.min(lastRate, before), refillRateOf(passedAt, estimate.burst), before * DEEPEST_CUT);
  const cut = wasNearly ? reached : Math.min(reached * LEAST_CUT, Math.max(lastRate, reached * DEEPEST_CUT));
  const measured = reached > before ? Math.min(reached, probed) : cut;
  // A limit by the minute lets calls pass far faster than it can keep up, as the wait that follows them shows.
  const withWait = (passed * SECOND_MS) / Math.max(1, now - from - SECOND_MS);
  return Math.max(PACES.slowest, Math.min(measured, Math.sqrt(measured * withWait)));
}

/** `passedAt` has when the latest calls that passed had started. `strikes` more were refused between the stretch and now. */
export function estimateAfter(stretch: Stretch, passedAt: number[], strikes: number, now: number): Estimate {
  const { from, to, passed, estimate } = stretch;
  const { limit: before, calm, unspaced } = estimate;
  if (before === undefined) {
    const limit = lastRateOf(stretch, passedAt);
    const burst = Math.min(limit, passedAt.filter((at) => at >= from).length);
    return {
      limit,
      perSecond: Math.max(PACES.slowestGuess, limit),
      calm: 1,
      burst: Math.max(estimate.burst, burst),
      unspaced: (burst * SECOND_MS) / Math.max(SECOND_MS, now - to),
    };
  }
  // A route that refuses at random would otherwise be slowed without end.
  if (strikes === 0 && passed > 1 && (passed * SECOND_MS) / Math.max(1, now - from) < unspaced / FUTILITY)
    return { ...estimate, limit: undefined, perSecond: PACES.unspaced };
  const limit = limitAfter(stretch, before, passedAt, now);
  const isKnown = limit < before * AGREEMENT && limit > before / AGREEMENT;
  const known = Math.max(CALM.least, (limit * Math.min(CALM.waits * (now - to), CALM.longestMs)) / SECOND_MS);
  return { ...estimate, limit, perSecond: MARGIN * limit, calm: isKnown ? known : Math.min(2 * calm, CALM.unsure) };
}
