import type { PathStates } from '../breaker.ts';
import type { Diagnosis } from '../diagnosis.ts';
import type { NodeSpec } from '../workflow.ts';
import type { Trial } from './lesson.ts';

export const SAGA_TYPES = ['COMPENSATABLE', 'PIVOT', 'RETRIABLE'] as const;
export type SagaType = (typeof SAGA_TYPES)[number];

interface MutationRules {
  saga?: SagaType;
  compensation: string;
  limits: string;
}

const SPENT = 'What was spent on it stays spent.';

export const MUTATION_RULES = {
  ADD_NODE: { saga: 'COMPENSATABLE', compensation: 'Remove the node.', limits: SPENT },
  REMOVE_NODE: {
    saga: 'COMPENSATABLE',
    compensation: 'Restore the node and its edges.',
    limits: 'Work that used its default must be redone.',
  },
  REPLACE_NODE: { saga: 'PIVOT', compensation: 'None.', limits: "It cannot be undone. The old node's trace is kept." },
  ADD_EDGE: { saga: 'COMPENSATABLE', compensation: 'Remove the edge.', limits: SPENT },
  SPLIT_PARALLEL: { saga: 'COMPENSATABLE', compensation: 'Rejoin the parts into one node.', limits: SPENT },
  LOOP_BACK: { saga: 'RETRIABLE', compensation: 'Nothing to undo.', limits: SPENT },
  ESCALATE_HUMAN: { saga: undefined, compensation: 'Nothing to undo.', limits: 'None.' },
} as const satisfies Record<string, MutationRules>;

export type MutationType = keyof typeof MUTATION_RULES;
export const MUTATION_TYPES = Object.keys(MUTATION_RULES) as MutationType[];

export type Level = 1 | 2 | 3 | 4 | 5;

export type Strategy =
  // Level 1
  | 'RETRY'
  | 'WAIT'
  | 'FEEDBACK'
  | 'RESUME'
  | 'CONDENSE'
  | 'HIGHER_TIER'
  | 'OTHER_MODEL'
  | 'ALTERNATIVE_SKILL'
  // Breaker overrides
  | 'MODEL_FAILOVER'
  | 'SKILL_SUBSTITUTION'
  | 'ROUTE_AROUND'
  | 'ESCALATE_IMMEDIATELY'
  // Level 2
  | 'MISSING_EDGE'
  | 'FILL_GAP'
  | 'SPLIT'
  // Level 3
  | 'ANALOGIZE'
  | 'SPECIALIZE'
  | 'OTHER_FAMILY'
  | 'RESTATE'
  | 'SIMPLIFY'
  | 'PLANNER'
  // Level 4
  | 'BUFFERS'
  | 'MERGE'
  // Level 5
  | 'ASK'
  | 'DECISION'
  /** The inverse of a mutation that did not help. */
  | 'UNDO';

/** One step of a repair. Nodes that are only in `before` go, and those in `after` are set, so its inverse is the swap. */
export interface GraphChange {
  type: MutationType;
  /** A sentence. */
  summary: string;
  before: NodeSpec[];
  after: NodeSpec[];
}

/** An entry of the mutation log. */
export interface Mutation extends GraphChange {
  id: string;
  /** Shared by the mutations of one repair. */
  repairId: string;
  at: number;
  /** The node that is being repaired. */
  nodeId: string;
  nodeIds: string[];
  /** The model whose call failed, or whose answer was rejected. */
  model?: string;
  wave: number;
  /** The graph's version once this is applied. The graph as written is version 0. */
  graphVersion: number;
  /** What set it off: the failure, as `KIND: message`. */
  trigger: string;
  diagnosis: Diagnosis;
  level: Level;
  strategy: Strategy;
  saga?: SagaType;
  /** `rule`, `planner`, or a person's name. */
  proposedBy: string;
  /** The escalation whose decision this carries out, now or from memory. */
  decisionId?: string;
  breakers: PathStates;
  /** Of the whole repair, as a multiple of one run of the nodes that it repairs. */
  expectedCost: number;
  /** The three that follow are of the whole repair too. `actualUsd` grows with its calls, and the others are set once it is judged. */
  actualCost?: number;
  actualUsd?: number;
  helped?: boolean;
  compensation: string;
  compensationLimits: string;
  /** The mutation that this is the inverse of. */
  undoes?: string;
  /** What its repair is known by in other runs. */
  trial?: Trial;
}
