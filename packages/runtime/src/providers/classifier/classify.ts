import { breakerRef, FAILURE_RULES, type Failure, type FailureKind } from '@reweave/engine';
import { splitModelId } from '../model-id.ts';
import { type Complaint, complaintOf } from './complaint.ts';
import { badEnding } from './endings.ts';
import { documentsOf, type ProviderReply } from './reply.ts';
import { type Ruling, rule } from './rules.ts';
import { readThrown } from './thrown.ts';
import { statedWaitMs } from './waits.ts';

const USUALLY_AGAINST: Partial<Record<FailureKind, 'PROVIDER' | 'MODEL'>> = {
  NETWORK: 'PROVIDER',
  TIMEOUT: 'PROVIDER',
  SERVER_ERROR: 'PROVIDER',
  OVERLOADED: 'PROVIDER',
  AUTH: 'PROVIDER',
  QUOTA: 'PROVIDER',
  RATE_LIMIT: 'MODEL',
  MODEL_UNAVAILABLE: 'MODEL',
};

export const EMPTY: Failure = { kind: 'EMPTY_OUTPUT', message: 'The model answered with no text.' };

/** Thrown by a call that has already classified its own failure. */
export class ClassifiedError extends Error {
  readonly failure: Failure;

  constructor(failure: Failure) {
    super(failure.message);
    this.failure = failure;
  }
}

export function counted(failure: Failure, against: Ruling['against'] = USUALLY_AGAINST[failure.kind]): Failure {
  return against && against !== 'NOTHING' ? { ...failure, countedAgainst: against } : failure;
}

/** Names the breaker of that model, or of its provider, if the failure counts against one. */
export function attributed(failure: Failure, model: string): Failure {
  const scope = failure.countedAgainst;
  if (!scope) return failure;
  return { ...failure, breakerId: breakerRef(scope, scope === 'MODEL' ? model : splitModelId(model).provider).id };
}

/** The header can forbid any retry, but invite one only where the reply gave no better reason than its status. */
function retryAdvice({ headers }: Complaint, kind: FailureKind): boolean | undefined {
  if (headers['x-should-retry'] === 'false') return false;
  return headers['x-should-retry'] === 'true' && kind === 'INVALID_REQUEST' ? true : undefined;
}

function fromComplaint(complaint: Complaint): Failure {
  const { kind, against, retryable: ruled } = rule(complaint);
  const retryable = ruled ?? retryAdvice(complaint, kind);
  const retryAfterMs = USUALLY_AGAINST[kind] && statedWaitMs(complaint);
  const failure: Failure = {
    kind,
    message: complaint.status ? `HTTP ${complaint.status}: ${complaint.message}` : complaint.message,
    ...(retryAfterMs !== undefined && { retryAfterMs }),
    ...(retryable !== undefined && retryable !== FAILURE_RULES[kind].resend && { retryable }),
  };
  return counted(failure, against);
}

/** The failure that a reply reports, by its status, an error in its body, or the way that its answer ended. */
export function failureInReply(reply: ProviderReply): Failure | undefined {
  const documents = documentsOf(reply.body);
  const complaint = complaintOf(reply, documents);
  if (complaint) return fromComplaint(complaint);
  const ending = badEnding(documents);
  return ending && counted(ending);
}

/** For a reply that reports no failure and yet holds no answer. */
export function unreadableFailure({ status, body }: ProviderReply): Failure {
  const [document, ...others] = documentsOf(body);
  const isCompletion = ['choices', 'candidates', 'content', 'output', 'usageMetadata'].some(
    (key) => document && key in document,
  );
  if (isCompletion && others.length === 0 && body.trimStart().startsWith('{')) return EMPTY;
  return counted({ kind: 'SERVER_ERROR', message: `HTTP ${status}: the reply is not in the provider's format.` });
}

/**
 * Tells what a failed model call means: its kind, the wait that it asks for, and whose breaker it counts against.
 * It takes a reply as `{ status, headers, body }`, or what `fetch`, the AI SDK or a provider's own SDK throws.
 * A successful reply that reports no fault is taken to have held no usable answer.
 * The message is the provider's own, which can echo the key.
 */
export function classifyProviderError(error: unknown): Failure {
  if (error instanceof ClassifiedError) return error.failure;
  const thrown = readThrown(error);
  if ('kind' in thrown) return counted(thrown);
  return failureInReply(thrown) ?? unreadableFailure(thrown);
}
