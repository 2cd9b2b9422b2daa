import {
  type Attempt,
  copyValue,
  definitionIdOf,
  type Instance,
  type InstanceOrigin,
  type Json,
  type NodeStatus,
  nodeStatusOf,
  type Purpose,
  retryAtOf,
  type Scores,
  type SkipReason,
} from '@reweave/engine';
import { type DiagnosisView, diagnosisView, type FailureView, failureView } from './failure.ts';
import { orNull, timeView } from './time.ts';
import { type WaitView, waitView } from './wait.ts';

export interface AttemptView {
  number: number;
  purpose: Purpose;
  model: string | null;
  skill: string | null;
  prompt: string | null;
  startedAt: string;
  finishedAt: string | null;
  inputTokens: number | null;
  outputTokens: number | null;
  costUsd: number;
  costKnown: boolean;
  estimated: boolean;
  abandoned: boolean;
  failure: FailureView | null;
  diagnosis: DiagnosisView | null;
}

export interface RunNodeView {
  id: string;
  needs: string[];
  parent: string | null;
  origin: Uppercase<Exclude<InstanceOrigin, 'toolCall'>> | 'TOOL_CALL';
  definitionId: string;
  kind: string;
  index: number | null;
  round: number | null;
  /** Of a turn or a tool call. */
  turn: number | null;
  /** What a turn's model was told. */
  remark: string | null;
  /** What a tool call gave its model in place of a result. */
  toolError: string | null;
  /** What an approver changed in its `with`. */
  edits: Json;
  status: NodeStatus;
  skipReason: Uppercase<SkipReason> | null;
  waitsFor: WaitView | null;
  wave: number;
  output: Json;
  rejectedOutput: Json;
  scores: Scores | null;
  reused: boolean;
  interrupted: boolean;
  retryAt: string | null;
  knockOnOf: string | null;
  escalationId: string | null;
  model: string | null;
  costUsd: number;
  costKnown: boolean;
  tokens: number;
  startedAt: string | null;
  finishedAt: string | null;
  attempts: AttemptView[];
}

const upper = <T extends string>(word: T): Uppercase<T> => word.toUpperCase() as Uppercase<T>;

function attemptView(attempt: Attempt): AttemptView {
  return {
    number: attempt.number,
    purpose: attempt.purpose,
    model: attempt.model ?? null,
    skill: attempt.skill ?? null,
    prompt: attempt.prompt ?? null,
    startedAt: timeView(attempt.startedAt),
    finishedAt: orNull(attempt.finishedAt, timeView),
    inputTokens: attempt.usage?.inputTokens ?? null,
    outputTokens: attempt.usage?.outputTokens ?? null,
    costUsd: attempt.usage?.usd ?? 0,
    costKnown: !attempt.usage?.unpriced,
    estimated: attempt.usage?.estimated ?? false,
    abandoned: attempt.abandoned ?? false,
    failure: orNull(attempt.failure, failureView),
    diagnosis: orNull(attempt.diagnosis, diagnosisView),
  };
}

export function runNodeView(node: Instance): RunNodeView {
  const attempts = node.attempts.map(attemptView);
  const failed = node.phase.type === 'Failed' ? node.phase : undefined;
  const calls = attempts.filter(({ purpose }) => purpose === 'ACTION');
  const answering = calls.find(({ number }) => number === node.answeredBy) ?? calls.at(-1);
  const view: RunNodeView = {
    id: node.spec.id,
    needs: node.spec.needs,
    parent: node.parent ?? null,
    origin: node.origin === 'toolCall' ? 'TOOL_CALL' : upper(node.origin),
    definitionId: definitionIdOf(node.spec.id),
    kind: node.spec.method.action.type,
    index: node.scope?.index ?? null,
    round: node.scope?.round ?? null,
    turn: node.place?.turn ?? null,
    remark: node.place?.remark ?? null,
    toolError: (node.phase.type === 'Skipped' && node.phase.error) || null,
    edits: node.grant?.edits ?? null,
    status: nodeStatusOf(node),
    skipReason: node.phase.type === 'Skipped' ? upper(node.phase.why) : null,
    waitsFor: waitView(node),
    wave: node.wave,
    output: null,
    rejectedOutput: node.phase.type === 'Gating' ? null : (node.candidate ?? null),
    scores: node.scores ?? null,
    reused: node.kept ?? false,
    interrupted: failed?.interrupted ?? false,
    retryAt: orNull(retryAtOf(node), timeView),
    knockOnOf: failed?.causedBy ?? null,
    escalationId: node.escalationId ?? null,
    model: answering?.model ?? null,
    costUsd: attempts.reduce((sum, { costUsd }) => sum + costUsd, 0),
    costKnown: attempts.every(({ costKnown }) => costKnown),
    tokens: attempts.reduce((sum, { inputTokens, outputTokens }) => sum + (inputTokens ?? 0) + (outputTokens ?? 0), 0),
    startedAt: attempts[0]?.startedAt ?? null,
    finishedAt: attempts.at(-1)?.finishedAt ?? null,
    attempts,
  };
  return copyValue(node, 'output', view);
}
