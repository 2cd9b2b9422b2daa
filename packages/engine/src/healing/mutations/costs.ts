// Each model call is billed to one repair at most, so that the costs in the mutation log add up to the run's.
import type { Instance } from '../../core/instance.ts';
import { changeNode } from '../../core/run-index.ts';
import { NO_SPEND, spendOf, sumOf } from '../../core/spend.ts';
import type { RunState } from '../../core/state.ts';
import type { Spend } from '../../model/records/attempt.ts';
import type { Mutation } from '../../model/records/mutation.ts';

/** Adds to what a repair has cost. Each of its mutations shows the cost of the whole. */
function bill(state: RunState, repairId: string, cost: Spend): void {
  const { head, mutations } = state;
  const actualUsd = (mutations.get(repairId)?.actualUsd ?? 0) + cost.usd;
  const prefix = `${head.id}.m`;
  head.spentOnRepairs = sumOf(head.spentOnRepairs, cost);
  for (let number = Number(repairId.slice(prefix.length)); ; number += 1) {
    const mutation = mutations.get(prefix + number);
    if (mutation?.repairId !== repairId || mutation.undoes) return;
    mutation.actualUsd = actualUsd;
    state.index.touched.mutations.add(mutation.id);
  }
}

export function billCall(state: RunState, node: Instance, number: number): void {
  const attempt = node.attempts.findLast((candidate) => candidate.number === number);
  if (!attempt) return;
  const { purpose, failoverId, usage } = attempt;
  const failover = state.mutations.get(failoverId ?? '');
  if (failover) Object.assign(failover, { helped: !attempt.failure && !attempt.abandoned, actualCost: 1 });
  const repairId = failoverId ?? node.billedTo;
  if (purpose === 'REVIEW' || purpose === 'PLAN') node.unbilled = sumOf(node.unbilled ?? NO_SPEND, spendOf(usage));
  else if (repairId && purpose !== 'UNDO') bill(state, repairId, spendOf(usage));
}

/** A repair pays for the reviews and plans that led to it, and for the calls that the nodes it touched make next. */
export function openBill(state: RunState, { repairId, nodeId, nodeIds, type, strategy }: Mutation): void {
  if (strategy === 'MODEL_FAILOVER') return;
  changeNode(state, nodeId, (node) => {
    if (node.unbilled || state.mutations.get(repairId)?.actualUsd) bill(state, repairId, node.unbilled ?? NO_SPEND);
    node.unbilled = undefined;
  });
  for (const id of type === 'ESCALATE_HUMAN' ? [] : nodeIds) {
    changeNode(state, id, (node) => {
      node.billedTo = repairId;
    });
  }
}
