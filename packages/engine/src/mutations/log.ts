import { ALL_CLOSED, type PathStates } from '../breakers/names.ts';
import type { Diagnosis } from '../diagnosis/diagnosis.ts';
import type { Failure } from '../diagnosis/failure.ts';
import type { Repair } from '../ladder/repair.ts';
import { lastAction } from '../run/attempts.ts';
import type { NodeState, RunState } from '../run/state.ts';
import type { Turn } from '../run/turn.ts';
import { type GraphChange, MUTATION_RULES, type MutationType } from './mutation.ts';

/** What set a mutation off. */
export interface Cause {
  failure: Failure;
  diagnosis: Diagnosis;
  breakers?: PathStates;
}

type Terms = Pick<Repair, 'level' | 'strategy' | 'expectedCost' | 'proposedBy' | 'decisionId' | 'evidence'> & {
  repairId?: string;
  model?: string;
  undoes?: string;
};

const TRIGGER_LENGTH = 1000;

export function mutationId({ head, mutations }: RunState, ahead = 0): string {
  return `${head.id}.m${mutations.size + 1 + ahead}`;
}

/** A log entry about a node that stays as it is. */
export function inPlace(type: MutationType, { spec }: NodeState, summary: string): GraphChange {
  return { type, summary, before: [spec], after: [spec] };
}

export function altersGraph({ type }: GraphChange): boolean {
  return type !== 'LOOP_BACK' && type !== 'ESCALATE_HUMAN';
}

/** The one way to change the graph: the log entry is the change. A failover lasts one try, so it makes no new version. */
export function mutate(turn: Turn, node: NodeState, change: GraphChange, cause: Cause, terms: Terms): string {
  const { state } = turn;
  const { level, strategy, expectedCost, proposedBy = 'rule', decisionId, evidence = [], undoes } = terms;
  const { saga, compensation, limits } = MUTATION_RULES[change.type];
  const { failure, diagnosis, breakers = ALL_CLOSED } = cause;
  const id = mutationId(state);
  turn.emit('MutationApplied', {
    nodeId: node.spec.id,
    mutation: {
      ...change,
      id,
      repairId: terms.repairId ?? id,
      at: turn.now,
      nodeId: node.spec.id,
      nodeIds: [...new Set([...change.before, ...change.after].map((spec) => spec.id))],
      model: terms.model ?? lastAction(node)?.model,
      wave: node.wave,
      graphVersion: state.head.graphVersion + (altersGraph(change) && strategy !== 'MODEL_FAILOVER' ? 1 : 0),
      trigger: `${failure.kind}: ${failure.message.slice(0, TRIGGER_LENGTH)}`,
      diagnosis: { ...diagnosis, evidence: [...diagnosis.evidence, ...evidence] },
      level,
      strategy,
      saga,
      proposedBy,
      decisionId,
      breakers,
      expectedCost,
      compensation: undoes ? 'None: it is a compensation itself.' : compensation,
      compensationLimits: limits,
      undoes,
    },
  });
  return id;
}
