import type { Diagnosis } from '../diagnosis.ts';
import type { Failure } from '../failure.ts';

export const PURPOSES = ['ACTION', 'CHECK', 'REVIEW', 'PLAN', 'UNDO'] as const;
export type Purpose = (typeof PURPOSES)[number];

export interface Usage {
  inputTokens: number;
  outputTokens: number;
  usd: number;
  /** The provider reported none. */
  estimated?: boolean;
  /** The model has no price, so `usd` is 0 whatever the call cost. */
  unpriced?: boolean;
}

export interface Spend {
  usd: number;
  tokens: number;
}

/** `least` is the prompt and `maxTokens`. With no `maxTokens`, `most` adds the longest answer that any model gives. */
export interface Reservation {
  least: Spend;
  most: Spend;
}

/** The most that a model call may cost, worked out before it is made. */
export interface CallSize {
  inputTokens: number;
  /** Absent if the call sets no `maxTokens`. */
  outputTokens?: number;
  /** Absent for a model with no price. */
  usdPerMillion?: { input: number; output: number };
}

/** One run of an action, or one call of a model. */
export interface Attempt {
  /** Counts from 1 within its node. */
  number: number;
  purpose: Purpose;
  model?: string;
  prompt?: string;
  skill?: string;
  /** The node's function made this model call, so it is a part of that function's own attempt. */
  inner?: boolean;
  startedAt: number;
  finishedAt?: number;
  usage?: Usage;
  failure?: Failure;
  diagnosis?: Diagnosis;
  /** It lost a hedge, or its result was no longer wanted. */
  abandoned?: boolean;
  /** What the budget holds back for it while it is in flight. */
  reserved?: Reservation;
  /** The logged switch that led to this model. */
  failoverId?: string;
}

/** The model that gave a step's latest answer, if the step is a call of one. */
export function answeringModel({
  attempts,
  answeredBy,
}: {
  attempts: Attempt[];
  answeredBy?: number;
}): string | undefined {
  return attempts.findLast(({ number, inner }) => number === answeredBy && !inner)?.model;
}
