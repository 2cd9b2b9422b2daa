import type { BreakerScope } from './breaker.ts';
import type { SystemFault } from './diagnosis.ts';

interface KindRules {
  system: SystemFault;
  /** Whether the same request may succeed if it is sent again. Whether that is safe is another question. */
  resend: boolean;
  nextModel: boolean;
}

/** The usual rules for each kind. A reply can overrule `resend` through `Failure.retryable`. */
export const FAILURE_RULES = {
  NETWORK: { system: 'OMISSION', resend: true, nextModel: true },
  TIMEOUT: { system: 'OMISSION', resend: true, nextModel: true },
  SERVER_ERROR: { system: 'CRASH', resend: true, nextModel: true },
  OVERLOADED: { system: 'CRASH', resend: true, nextModel: true },
  RATE_LIMIT: { system: 'CRASH', resend: true, nextModel: true },
  AUTH: { system: 'CRASH', resend: false, nextModel: true },
  QUOTA: { system: 'CRASH', resend: false, nextModel: true },
  MODEL_UNAVAILABLE: { system: 'CRASH', resend: false, nextModel: true },
  CONTEXT_OVERFLOW: { system: 'CRASH', resend: false, nextModel: true },
  TRUNCATED_OUTPUT: { system: 'CRASH', resend: false, nextModel: true },
  INVALID_REQUEST: { system: 'CRASH', resend: false, nextModel: true },
  CONTENT_FILTER: { system: 'CRASH', resend: false, nextModel: false },
  EMPTY_OUTPUT: { system: 'OMISSION', resend: true, nextModel: true },
  INVALID_OUTPUT: { system: 'BYZANTINE', resend: false, nextModel: false },
  CHECK_FAILED: { system: 'BYZANTINE', resend: false, nextModel: false },
  ACTION_FAILED: { system: 'CRASH', resend: true, nextModel: false },
  OUTCOME_UNKNOWN: { system: 'OMISSION', resend: true, nextModel: false },
  BLOCKED: { system: 'CRASH', resend: false, nextModel: false },
  CIRCUIT_OPEN: { system: 'CRASH', resend: false, nextModel: true },
  BUDGET_EXCEEDED: { system: 'CRASH', resend: false, nextModel: false },
} as const satisfies Record<string, KindRules>;

export type FailureKind = keyof typeof FAILURE_RULES;
export const FAILURE_KINDS = Object.keys(FAILURE_RULES) as FailureKind[];

/** What went wrong in one attempt. Its text holds no secret. */
export interface Failure {
  kind: FailureKind;
  message: string;
  /** The wait that the reply asked for. With `CIRCUIT_OPEN`: the time left of a rate limit, and absent for an outage. */
  retryAfterMs?: number;
  countedAgainst?: BreakerScope;
  /** Set only where the reply overrules its kind on whether sending it again can help. */
  retryable?: boolean;
  /** The action is known to have had no effect: it never started or connected, or said so in its answer. */
  didNothing?: boolean;
  /** The HTTP status that an `http` action was answered with. */
  status?: number;
  exitCode?: number;
  /** No connection to the action's service could be made. */
  unreachable?: boolean;
  /** A digest of the host, if the run's own data named it. Its trouble says nothing of the host that another run names. */
  ownHost?: string;
  /** Another step's fault ended it, so it says nothing about this node. */
  cutOff?: boolean;
  /** A loop ran all the rounds that it may. */
  atMax?: boolean;
  /** No repair may act on it. */
  needsPerson?: boolean;
  /** A template could not be rendered. The kind is `INVALID_REQUEST`. */
  unbuildable?: boolean;
  /** With `unbuildable`: the paths into the context whose values are missing, or are not of the shape that is needed. */
  unfit?: string[][];
  blockedOn?: string;
  blame?: string;
  topic?: string;
  /** The length of the list or text under the node's `split` key, as this attempt got it. */
  splitSize?: number;
  /** Equal for failures that read alike once the values from their runs' own data are left out. */
  way?: string;
  /** The breaker that it counted against, or that refused the attempt. */
  breakerId?: string;
  /** With `CIRCUIT_OPEN`: the fingerprint of the failure that opened the breaker, so that both share an incident. */
  openedBy?: string;
  /** With `CIRCUIT_OPEN`: an operator forced the breaker open. */
  switchedOff?: boolean;
  /** Why each model of an exhausted fallback chain failed or was passed over. */
  causes?: ModelFailure[];
}

export interface ModelFailure {
  model: string;
  failure: Failure;
}

export function canResend(failure: Failure): boolean {
  return failure.retryable ?? FAILURE_RULES[failure.kind].resend;
}

export function isRejection(failure: Failure): boolean {
  return FAILURE_RULES[failure.kind].system === 'BYZANTINE';
}

export function isTooBig({ kind }: Pick<Failure, 'kind'>): boolean {
  return kind === 'CONTEXT_OVERFLOW' || kind === 'TRUNCATED_OUTPUT';
}

const DOWN_STATUSES = [429, 502, 503, 504];

/** Whether an action could not connect to its service, or was turned away by it for now. */
export function isServiceDown(failure: Failure): boolean {
  const { kind, status, unreachable = false } = failure;
  const isTurnedAway = status !== undefined && (kind === 'RATE_LIMIT' || DOWN_STATUSES.includes(status));
  return (unreachable || isTurnedAway) && canResend(failure);
}

/** Whether every route is down through no fault of the request. */
export function isOutage(failure: Failure): boolean {
  if (failure.causes) return failure.causes.every((cause) => isOutage(cause.failure));
  const { kind, countedAgainst } = failure;
  return (
    kind === 'CIRCUIT_OPEN' || countedAgainst === 'PROVIDER' || countedAgainst === 'MODEL' || isServiceDown(failure)
  );
}

const SERVICE_FAULTS: ReadonlySet<FailureKind> = new Set([
  'NETWORK',
  'SERVER_ERROR',
  'OVERLOADED',
  'RATE_LIMIT',
  'AUTH',
  'QUOTA',
]);
const KIND_OF_STATUS: Record<number, FailureKind> = { 502: 'SERVER_ERROR', 503: 'OVERLOADED', 504: 'SERVER_ERROR' };

/** The kind that an action's failure has as a fault of its service, or else its own. */
export function kindForBreaker({ kind, status = 0, unreachable, ownHost }: Failure): FailureKind {
  if (ownHost) return 'ACTION_FAILED';
  return unreachable ? 'NETWORK' : (KIND_OF_STATUS[status] ?? kind);
}

/**
 * Whether a failure in that scope would have met any other run too. An error, a throw or a timeout of an action may
 * come from what this run gave it.
 */
export function isServiceFault(scope: BreakerScope | undefined, kind: FailureKind | undefined): boolean {
  return (scope !== 'SKILL' && scope !== 'NODE') || (kind !== undefined && SERVICE_FAULTS.has(kind));
}
