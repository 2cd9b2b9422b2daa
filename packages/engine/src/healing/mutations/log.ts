import { lastAction } from '../../core/attempts.ts';
import type { Instance } from '../../core/instance.ts';
import type { RunState } from '../../core/state.ts';
import type { Turn } from '../../core/turn.ts';
import { ALL_CLOSED, type PathStates } from '../../model/breaker.ts';
import type { Diagnosis } from '../../model/diagnosis.ts';
import type { Failure } from '../../model/failure.ts';
import { type GraphChange, MUTATION_RULES, type Mutation, type MutationType } from '../../model/records/mutation.ts';
import type { Repair } from '../../model/records/repair.ts';

/** What set a mutation off. */
export interface Cause {
  failure: Failure;
  diagnosis: Diagnosis;
  breakers?: PathStates;
}

type Terms = Pick<
  Repair,
  'level' | 'strategy' | 'expectedCost' | 'proposedBy' | 'decisionId' | 'evidence' | 'trial'
> & {
  repairId?: string;
  model?: string;
  undoes?: string;
};

const TRIGGER_LENGTH = 1000;

export function mutationId({ head, mutations }: RunState, ahead = 0): string {
  return `${head.id}.m${mutations.size + 1 + ahead}`;
}

/** A log entry about a node that stays as it is. */
export function inPlace(type: MutationType, { spec }: Instance, summary: string): GraphChange {
  return { type, summary, before: [spec], after: [spec] };
}

export function altersGraph({ type }: GraphChange): boolean {
  return type !== 'LOOP_BACK' && type !== 'ESCALATE_HUMAN';
}

const triggerOf = ({ kind, message }: Failure): string => `${kind}: ${message.slice(0, TRIGGER_LENGTH)}`;

/** The one way to change the graph: the log entry is the change. A failover lasts one try, so it makes no new version. */
export function mutate(turn: Turn, node: Instance, change: GraphChange, cause: Cause | Mutation, terms: Terms): string {
  const { state } = turn;
  const { level, strategy, expectedCost, proposedBy = 'rule', decisionId, evidence = [], undoes } = terms;
  const { saga, compensation, limits } = MUTATION_RULES[change.type];
  const { diagnosis, breakers = ALL_CLOSED } = cause;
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
      trigger: 'trigger' in cause ? cause.trigger : triggerOf(cause.failure),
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
      trial: terms.trial,
    },
  });
  return id;
}
