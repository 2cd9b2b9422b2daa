import type { PathStates } from './breaker.ts';
import type { RememberedFix } from './records/escalation.ts';
import type { Lesson } from './records/lesson.ts';

export const SYSTEM_FAULTS = ['OMISSION', 'CRASH', 'CRASH_RECOVERY', 'BYZANTINE'] as const;
export const COGNITIVE_FAULTS = ['KNOWLEDGE_GAP', 'REASONING_ERROR', 'CONFIDENT_INCORRECT'] as const;
export const DECOMPOSITION_FAULTS = ['NODE', 'EDGE', 'TOPOLOGY', 'META'] as const;
export const TEMPORAL_PATTERNS = ['TRANSIENT', 'INTERMITTENT', 'PERSISTENT'] as const;
export const SIGNATURES = ['GRANULARITY_MISMATCH', 'SEMANTIC_GAP', 'METHOD_EXPLOSION'] as const;

export type SystemFault = (typeof SYSTEM_FAULTS)[number];
export type CognitiveFault = (typeof COGNITIVE_FAULTS)[number];
export type DecompositionFault = (typeof DECOMPOSITION_FAULTS)[number];
export type TemporalPattern = (typeof TEMPORAL_PATTERNS)[number];
export type Signature = (typeof SIGNATURES)[number];

export interface Diagnosis {
  system: SystemFault;
  cognitive?: CognitiveFault;
  decomposition?: DecompositionFault;
  temporal?: TemporalPattern;
  signature?: Signature;
  /** Plain sentences. */
  evidence: string[];
}

export type Scores = Record<string, number>;

/** How often a skill's confident outputs held up. */
export interface Accuracy {
  outputs: number;
  wrong: number;
}

/** The recent calls of a skill, or of a model and its provider, and how many of them failed through its own fault. */
export interface Traffic {
  calls: number;
  errors: number;
}

/** How one earlier run fared at the same node: no failure, a failure that it got past, or one that it did not. */
export type PastOutcome = 'CLEAN' | 'HEALED' | 'FAILED';

/** One reviewer's answer on a suspect output. */
export interface Verdict {
  model: string;
  correct: boolean;
  reason: string;
}

/** What the rest of the tenant knows that bears on one outcome. */
export interface Circumstances {
  breakers?: PathStates;
  /** Earlier runs at the same node, newest first. */
  history?: PastOutcome[];
  traffic?: Traffic;
  accuracy?: Accuracy;
  /** The fixes that people chose to remember for this workflow. */
  fixes?: RememberedFix[];
  /** Which repairs have proved useless, of this node and of those upstream that it may blame. */
  lessons?: Lesson[];
}
