// The rule by which a route's pace follows its refusals. It is pure, so that processes can share its state.
import { SKEW_MS, SLACK_MS } from '../store/paces.ts';
import { type Estimate, estimateAfter, FIRST_ESTIMATE, KEPT_CALLS, type Stretch } from './estimate.ts';

export interface LearnedPace {
  estimate: Estimate;
  /** It starts from the estimate's after each refusal, and rises. */
  perSecond: number;
  /** When the next call may start. */
  freeAt: number;
  /** When the latest calls started, less those that were refused. */
  passedAt: number[];
  /** The latest refusal that was news. Those of the calls that were already out by then are not. */
  refusedAt: number;
  /** How many calls have started since then, and when the first did. */
  started: number;
  resumedAt: number;
  /** The last calls to pass before a refusal, and the refusals in a row since the one that ended them. */
  stretch: Stretch;
  strikes: number;
  /** Since the last refusal, a call has started with none behind it. */
  hasDrained?: boolean;
  /** Pacing has not helped, so until then calls are not held back, and their refusals are failures. */
  suspendedUntil?: number;
  forgottenAt: number;
}

/** Ties a call's result to the pace under which it started. */
export interface PaceTicket {
  at: number;
  /** The pace's `refusedAt`, if there was a pace. */
  after?: number;
  /** How many calls had started before it since then. */
  place: number;
}

/** How long a route may refuse before that is a failure. */
export interface Patience {
  /** The longest stated wait. */
  waitMs: number;
  /** The longest time in which every call is refused. */
  refusalsMs: number;
}

/** A pace that has held no call back for this long is forgotten. */
const KEPT_MS = 60_000;
/** How long pacing is given up for, unless the route states a longer wait, or lets a call pass. */
const SUSPENDED_MS = 60_000;
/** A route that has let nothing pass is more likely shut than limited, and is given only this long. */
const UNPROVEN_MS = 5000;
/** A line of this many calls, and of a second's worth, is a rush. */
const LEAST_RUSH = 8;
/** The most that one call raises the pace by: as a share, and in calls a second. */
const STEEPEST = { share: 0.3, perSecond: 3 };
/** The pause after a refusal that states no longer one. It grows with each refusal in a row. */
const BACKOFF = { firstMs: 100, factor: 1.5, longestMs: 8000 };

export function newPace(passedAt: number[], now: number): LearnedPace {
  return {
    estimate: FIRST_ESTIMATE,
    perSecond: FIRST_ESTIMATE.perSecond,
    freeAt: now,
    passedAt: passedAt.slice(-KEPT_CALLS),
    refusedAt: now,
    started: 0,
    resumedAt: now,
    stretch: { from: passedAt[0] ?? now, to: now, passed: passedAt.length, reached: 0, estimate: FIRST_ESTIMATE },
    strikes: 0,
    forgottenAt: now + KEPT_MS,
  };
}

export function isForgotten({ forgottenAt, refusedAt }: LearnedPace, now: number): boolean {
  return now >= forgottenAt || refusedAt > now + SKEW_MS;
}

export function isPaceSuspended({ suspendedUntil = 0 }: LearnedPace, now: number): boolean {
  return now < suspendedUntil;
}

/** The pace is set when calls go on, and not at the refusal, since only by then have those that were out been answered. */
function resumed(pace: LearnedPace, now: number): LearnedPace {
  const estimate = estimateAfter(pace.stretch, pace.passedAt, pace.strikes, now);
  return { ...pace, estimate, perSecond: estimate.perSecond, resumedAt: now, freeAt: now, hasDrained: false };
}

/** The calls a second at which the route is called, or will be after its wait. Absent if they are not spaced. */
export function spacingOf(pace: LearnedPace, now: number): number | undefined {
  const { estimate, perSecond } = pace.started === 0 ? resumed(pace, Math.max(now, pace.freeAt)) : pace;
  return estimate.limit === undefined ? undefined : perSecond;
}

/** Slowly for the estimate's calm calls, which together add about 4%, and then ever faster. */
function raised({ perSecond, started, estimate: { calm } }: LearnedPace): number {
  const share = Math.min(STEEPEST.share, (0.2 * ((started + 1) / calm) ** 4) / calm);
  return perSecond + Math.min(STEEPEST.perSecond, share * perSecond);
}

/** A new rush is a time to try at once whether the limit is still there. */
function withLine(pace: LearnedPace, behind: number): LearnedPace {
  if (behind === 0) return { ...pace, hasDrained: true };
  const isRush = pace.hasDrained && behind >= Math.max(LEAST_RUSH, pace.perSecond);
  return isRush ? { ...pace, hasDrained: false, estimate: { ...pace.estimate, calm: 1 } } : pace;
}

/** Starts a call, whose turn must be due, with so many behind it. Only a pace that holds calls back is raised, or kept. */
export function afterStart(before: LearnedPace, now: number, behind: number): [LearnedPace, PaceTicket] {
  const pace = withLine(before.started === 0 ? resumed(before, now) : before, behind);
  const { perSecond, freeAt, started } = pace;
  const gapMs = 1000 / perSecond;
  const lateMs = now - freeAt;
  const isHoldingBack = lateMs <= SLACK_MS + (behind > 0 ? gapMs : 0);
  const next = {
    ...pace,
    ...((isHoldingBack || behind > 0) && { forgottenAt: now + gapMs + KEPT_MS }),
    ...(isHoldingBack && { perSecond: raised(pace) }),
    freeAt: (lateMs > SLACK_MS ? now : freeAt) + gapMs,
    passedAt: [...pace.passedAt, now].slice(-KEPT_CALLS),
    started: started + 1,
  };
  return [next, { at: now, after: pace.refusedAt, place: started }];
}

/** Adds the calls that a process made before it knew of the pace. */
export function withCalls(pace: LearnedPace, startedAt: number[]): LearnedPace {
  return { ...pace, passedAt: [...pace.passedAt, ...startedAt].sort((a, b) => a - b).slice(-KEPT_CALLS) };
}

export function withoutCall(pace: LearnedPace, { at }: PaceTicket): LearnedPace {
  const position = pace.passedAt.lastIndexOf(at);
  return { ...pace, passedAt: pace.passedAt.filter((_, index) => index !== position) };
}

function stopped(pace: LearnedPace, { at, place }: PaceTicket, now: number): LearnedPace {
  const { resumedAt: from, perSecond: reached, estimate, strikes, refusedAt } = pace;
  const news =
    place === 0
      ? { strikes: strikes + 1 }
      : { strikes: 0, stretch: { from, to: at, passed: place, reached, estimate } };
  return { ...pace, ...news, refusedAt: Math.max(now, refusedAt + 1), started: 0, freeAt: now };
}

function backoffMs({ perSecond, strikes }: LearnedPace): number {
  return Math.min(BACKOFF.longestMs, Math.max(BACKOFF.firstMs, 1000 / perSecond) * BACKOFF.factor ** strikes);
}

/** `waitMs` is the wait that the refusal states, or 0. No call starts before it is over. */
export function afterRefusal(
  before: LearnedPace,
  ticket: PaceTicket,
  waitMs: number,
  now: number,
  patience: Patience,
): LearnedPace {
  const rest = withoutCall(before, ticket);
  if (isPaceSuspended(rest, now)) return rest;
  const isNews = ticket.after === rest.refusedAt;
  const pace = isNews ? stopped(rest, ticket, now) : rest;
  const bearableMs = Math.min(patience.refusalsMs, pace.passedAt.length === 0 ? UNPROVEN_MS : Infinity);
  if (waitMs > patience.waitMs || (isNews && now - pace.stretch.to > bearableMs)) {
    const suspendedUntil = now + Math.max(waitMs, SUSPENDED_MS);
    return { ...pace, suspendedUntil, forgottenAt: suspendedUntil + KEPT_MS };
  }
  const freeAt = Math.max(pace.freeAt, now + waitMs, pace.refusedAt + backoffMs(pace));
  return { ...pace, freeAt, forgottenAt: freeAt + KEPT_MS };
}

/** A call has passed while the pace was suspended. So the route is back, and all that waited for it are about to come. */
export function afterReturn(pace: LearnedPace, now: number): LearnedPace {
  return isPaceSuspended(pace, now) ? newPace([now], now) : pace;
}
