import { FAILURE_KINDS, type Failure, type FailureKind, isJsonObject, type Json } from '@reweave/engine';
import { clip, messageOf } from '../files/wording.ts';
import { Unfit } from '../templates/unfit.ts';
import { tryParseJson, withoutAbsent } from '../values/json-values.ts';
import type { Redactor } from '../values/redactor.ts';
import { ChangedSecret } from '../values/references.ts';

const LONGEST_MESSAGE = 8000;
const LONGEST_NAME = 400;

/** An action that names one of these has done nothing. */
const HARMLESS_KINDS: FailureKind[] = ['RATE_LIMIT', 'OVERLOADED', 'CONTEXT_OVERFLOW'];

/** `plain` is what the exit code, status or throw says by itself. `details` is what the action said, in any shape. */
export function reportedFailure(plain: Failure, details: unknown): Failure {
  const said: Record<string, unknown> = typeof details === 'string' ? { message: details } : Object(details);
  const [message, blockedOn, blame, topic, named] = ['message', 'blockedOn', 'blame', 'topic', 'kind'].map((key) => {
    const value = said[key];
    return (typeof value === 'string' && value.trim() !== '') || typeof value === 'number' ? String(value) : undefined;
  });
  const ownKind = blockedOn ? 'BLOCKED' : FAILURE_KINDS.find((kind) => kind === named?.trim().toUpperCase());
  const kind = ownKind ?? plain.kind;
  return withoutAbsent({
    ...plain,
    kind,
    message: message ?? plain.message,
    blockedOn,
    blame,
    topic,
    // An action that names its failure's kind knows better than its status whether another try can help.
    retryable: kind === plain.kind ? plain.retryable : undefined,
    didNothing:
      plain.didNothing || blockedOn !== undefined || (ownKind && HARMLESS_KINDS.includes(ownKind)) || undefined,
  });
}

/** For a function that threw. Only an `Error` has a name. */
export function thrownFailure(name: string | undefined, details: unknown): Failure {
  const message = name ?? 'The function threw something that is not an error.';
  return reportedFailure({ kind: 'ACTION_FAILED', message }, details);
}

/** The `failure` of a JSON object that is the whole text, or its last line. */
export function failureIn(text: string): Json | undefined {
  const trimmed = text.trim();
  const value = tryParseJson(trimmed) ?? tryParseJson(trimmed.slice(trimmed.lastIndexOf('\n') + 1));
  return isJsonObject(value) ? value.failure : undefined;
}

/** For a step that could not be opened or rendered. */
export function unbuildable(error: unknown): Failure {
  if (error instanceof ChangedSecret) return secretChanged(error.message);
  const failure: Failure = { kind: 'INVALID_REQUEST', message: messageOf(error), unbuildable: true, didNothing: true };
  return error instanceof Unfit && error.paths.length > 0 ? { ...failure, unfit: error.paths } : failure;
}

export function secretChanged(message: string): Failure {
  return { ...cannotStart(message), needsPerson: true };
}

/** A program, module or function that is not there. */
export function cannotStart(message: string): Failure {
  return { kind: 'ACTION_FAILED', message, didNothing: true, retryable: false };
}

export function overLimit(error: unknown): Failure {
  return { kind: 'ACTION_FAILED', message: messageOf(error), retryable: false };
}

/** The reason with which a deadline aborts a step's signal. */
export class Deadline extends Error {}

/** For an action whose signal was aborted. */
export function interrupted({ reason }: { reason: unknown }, started: boolean): Failure {
  const cause = reason instanceof Deadline ? reason.message : 'The step was interrupted';
  if (!started) return { kind: 'ACTION_FAILED', message: `${cause} before it started.`, didNothing: true };
  return { kind: 'OUTCOME_UNKNOWN', message: `${cause}, and may have done any part of its work.` };
}

/** Fit to be stored. It is redacted before it is shortened, or half a secret could be left. */
export function presentable(failure: Failure, redactor: Redactor): Failure {
  const clean = (text: string | undefined): string | undefined => text && clip(redactor.name(text), LONGEST_NAME);
  return withoutAbsent({
    ...failure,
    message: clip(redactor.text(failure.message), LONGEST_MESSAGE),
    blockedOn: clean(failure.blockedOn),
    blame: clean(failure.blame),
    topic: clean(failure.topic),
    causes: failure.causes?.map((cause) => ({ ...cause, failure: presentable(cause.failure, redactor) })),
  });
}
