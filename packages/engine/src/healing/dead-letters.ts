import { nodeOf } from '../core/graph.ts';
import type { RunState } from '../core/state.ts';
import type { Turn } from '../core/turn.ts';
import type { Failure, FailureKind } from '../model/failure.ts';
import { failureFingerprint, fingerprint, gist } from '../model/fingerprint.ts';
import type { JsonObject } from '../model/json.ts';
import { callsModels } from '../model/method.ts';
import type { DeadLetter, DeadLetterCategory, FailureMode } from '../model/records/dead-letter.ts';
import type { Escalation } from '../model/records/escalation.ts';
import { named, quoteMessage } from '../model/words.ts';

export interface LetterDraft extends Pick<DeadLetter, 'category' | 'mode' | 'message' | 'nodeId'> {
  failure?: Failure;
  /** True if absent. */
  retryable?: boolean;
  recovered?: boolean;
  context?: JsonObject;
}

type Filing = [category: DeadLetterCategory | 'OF_ACTION', mode: FailureMode];

const FILING: Record<FailureKind, Filing> = {
  NETWORK: ['OF_ACTION', 'PROVIDER_UNAVAILABLE'],
  TIMEOUT: ['OF_ACTION', 'TIMEOUT'],
  SERVER_ERROR: ['OF_ACTION', 'PROVIDER_UNAVAILABLE'],
  OVERLOADED: ['OF_ACTION', 'PROVIDER_UNAVAILABLE'],
  RATE_LIMIT: ['OF_ACTION', 'RATE_LIMIT'],
  AUTH: ['OF_ACTION', 'AUTH'],
  QUOTA: ['OF_ACTION', 'AUTH'],
  MODEL_UNAVAILABLE: ['OF_ACTION', 'PROVIDER_UNAVAILABLE'],
  CONTEXT_OVERFLOW: ['OF_ACTION', 'VALIDATION'],
  TRUNCATED_OUTPUT: ['OF_ACTION', 'VALIDATION'],
  INVALID_REQUEST: ['OF_ACTION', 'VALIDATION'],
  CONTENT_FILTER: ['OF_ACTION', 'VALIDATION'],
  EMPTY_OUTPUT: ['OF_ACTION', 'EXECUTION'],
  INVALID_OUTPUT: ['VERIFICATION', 'VALIDATION'],
  CHECK_FAILED: ['VERIFICATION', 'VERIFICATION'],
  ACTION_FAILED: ['OF_ACTION', 'EXECUTION'],
  OUTCOME_UNKNOWN: ['OF_ACTION', 'TIMEOUT'],
  BLOCKED: ['EXECUTION', 'EXECUTION'],
  CIRCUIT_OPEN: ['CIRCUIT_BREAKER', 'CIRCUIT_OPEN'],
  BUDGET_EXCEEDED: ['EXECUTION', 'BUDGET_EXCEEDED'],
};

function filingOf(state: RunState, { nodeId, failure, affected, status }: Escalation): Filing {
  if (failure?.kind !== 'BUDGET_EXCEEDED' && nodeOf(state, nodeId).climb?.outgrown)
    return ['EXECUTION', 'SUBAGENT_LIMIT'];
  if (affected?.length) return ['VERIFICATION', 'CASCADE_ESCALATION'];
  if (!failure) return ['EXECUTION', status === 'EXPIRED' ? 'TIMEOUT' : 'EXECUTION'];
  return failure.unbuildable ? ['EXECUTION', 'COMPILATION'] : FILING[failure.kind];
}

/** The letter of a run that fails over this escalation. */
export function letterFor(state: RunState, escalation: Escalation, message: string): LetterDraft {
  const { id, nodeId, failure } = escalation;
  const [category, mode] = filingOf(state, escalation);
  const ofAction = callsModels(nodeOf(state, nodeId).spec.method.action) ? 'LLM' : 'TOOL';
  return {
    category: category === 'OF_ACTION' ? ofAction : category,
    mode,
    message,
    nodeId,
    failure,
    context: { escalationId: id },
  };
}

export function deadLetter(turn: Turn, draft: LetterDraft): void {
  const { head, workflow, deadLetters } = turn.state;
  const { category, mode, message, nodeId, failure, retryable = true, recovered = false, context } = draft;
  const cause = failure
    ? failureFingerprint(workflow.name, nodeId ?? '', failure)
    : `${workflow.name} ${gist(message)}`;
  const letter: DeadLetter = {
    id: `${head.id}.d${deadLetters.size + 1}`,
    at: turn.now,
    nodeId,
    category,
    mode,
    message,
    fingerprint: fingerprint(category, mode, cause),
    retryable,
    recovered,
    context: { ...context, ...(failure && { failure: { kind: failure.kind, message: failure.message } }) },
  };
  turn.emit('DeadLettered', { letter });
}

export function fileStuckUndo(turn: Turn, nodeId: string, failure: Failure): void {
  deadLetter(turn, {
    category: 'COMPENSATION',
    mode: 'COMPENSATION_EXHAUSTED',
    message: `The undo of ${named(nodeId)} failed, so its side effect may stand: ${quoteMessage(failure.message)}`,
    nodeId,
    failure,
    retryable: !failure.unbuildable,
  });
}
