import type { JsonObject } from '../json.ts';

export const DEAD_LETTER_CATEGORIES = [
  'LLM',
  'TOOL',
  'EXECUTION',
  'VERIFICATION',
  'CIRCUIT_BREAKER',
  'COMPENSATION',
  'SEMANTIC_DRIFT',
] as const;

export const FAILURE_MODES = [
  'TIMEOUT',
  'RATE_LIMIT',
  'AUTH',
  'VALIDATION',
  'COMPILATION',
  'EXECUTION',
  'PROVIDER_UNAVAILABLE',
  'BUDGET_EXCEEDED',
  'VERIFICATION',
  'COMPENSATION_EXHAUSTED',
  'CASCADE_ESCALATION',
  'SUBAGENT_LIMIT',
  'CIRCUIT_OPEN',
  'SEMANTIC_DEGRADATION',
  'UNKNOWN',
] as const;

export type DeadLetterCategory = (typeof DEAD_LETTER_CATEGORIES)[number];
export type FailureMode = (typeof FAILURE_MODES)[number];

export interface DeadLetter {
  id: string;
  at: number;
  nodeId?: string;
  category: DeadLetterCategory;
  mode: FailureMode;
  message: string;
  fingerprint: string;
  /** Whether a replay can recover it. */
  retryable: boolean;
  /** As it was written: true for a crash that the run survived. A later replay marks the stored row. */
  recovered: boolean;
  context: JsonObject;
}
