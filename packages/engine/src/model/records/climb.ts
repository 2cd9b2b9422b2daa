import type { Circumstances, Diagnosis, Verdict } from '../diagnosis.ts';
import type { Failure, FailureKind } from '../failure.ts';
import type { Path } from '../job.ts';
import type { NodeSpec } from '../workflow.ts';
import type { LadderStep } from './escalation.ts';

const DEFAULT_TRIES = 3;

/** What is kept of each failure, to tell patterns by. */
export interface Setback {
  /** The skill or the model that was tried. */
  approach: string;
  kind: FailureKind;
  /** Equal for failures that read alike. */
  way: string;
  fingerprint: string;
  topic?: string;
}

/** A repair that has been applied, and is not yet known to have helped. */
export interface OpenRepair {
  id: string;
  mutationIds: string[];
  /** The failure that it is meant to get past. */
  against: Pick<Failure, 'kind' | 'blockedOn'>;
  /** The nodes whose work it repairs. */
  covers: string[];
  provedBy: string;
  /** How many runs of a whole node had gone into those before it. */
  effort: { runs: number };
}

/** Blame that was inferred from where a value came from. */
export interface Suspicion {
  /** The node as written that failed on the output, or nothing for the workflow's `output`. */
  by: string;
  /** What the model is told, and what a person is. */
  complaint: string;
  grounds: string;
  /** The values in question, and a digest of what they were. */
  paths: Path[];
  answer: string;
  /** Nothing pointed to the output but that it was used. */
  isGuess: boolean;
  /** The last repair mended the values that it was for. This is about others, so the count of rejections starts again. */
  isFurther?: boolean;
  /** How many failures the accuser had had by then. */
  setbacks: number;
}

/** One node's way up the ladder. It lasts for the run, so that no repair is tried twice. */
export interface Climb {
  /** The latest failure, to which `diagnosis` and `circumstances` belong. */
  failure: Failure;
  diagnosis: Diagnosis;
  circumstances: Circumstances;
  setbacks: Setback[];
  /** The highest level that has tried something against the present trouble, or 0. */
  level: number;
  steps: LadderStep[];
  /** Failed tries of the present action, and how many of those were rejected outputs. */
  tries: number;
  rejections: number;
  /** The present action was brought back by an undo, and had spent its tries before. */
  isSpent?: boolean;
  /** The latest failure was on the inputs that the node has now. */
  isCurrent?: boolean;
  /** It has sat out its `retry.for` in vain. */
  outwaited?: boolean;
  /** Waits for a breaker, which cost no try. */
  waits: number;
  /** The keys of the repairs that have been applied. */
  tried: string[];
  open: OpenRepair[];
  /** How many repairs were undone because they did not help. */
  undone: number;
  /** Models that cannot answer the present request. */
  skipModels: string[];
  /** The node that failed on this one's output, and how often one has. */
  accuser?: string;
  blames: number;
  suspicions?: Suspicion[];
  /** The accusers that no new answer got past, and which suspect it no more. */
  cleared?: string[];
  /** The steps in flight that must end before a suspect of its failure can be redone. */
  awaited?: string[];
  verdicts?: Verdict[];
  plans: number;
  /** Why the last repair's helper gave up. */
  helperFailure?: string;
  /** A repair was refused because the graph may grow no more. */
  outgrown?: boolean;
}

export function triesOf(spec: NodeSpec): number {
  return spec.tries ?? DEFAULT_TRIES;
}

export function hasTriesLeft(spec: NodeSpec, { tries, isSpent }: Climb): boolean {
  return !isSpent && tries < triesOf(spec);
}
