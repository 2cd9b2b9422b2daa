import { definitionOf } from '../../core/graph.ts';
import { backoffMs } from '../../model/backoff.ts';
import { ReweaveError } from '../../model/errors.ts';
import { canResend } from '../../model/failure.ts';
import { definitionIdOf } from '../../model/ids.ts';
import type { RememberedFix } from '../../model/records/escalation.ts';
import type { Repair } from '../../model/records/repair.ts';
import { versionOf } from '../breakers/path.ts';
import { changesOfPatch } from '../mutations/from-patch.ts';
import { objectionTo } from './guards.ts';
import { feedbackOf, loopBack } from './remedies.ts';
import type { Situation } from './situation.ts';

/** What the key of a remembered fix's repair starts with. */
export const FIX_KEY = 'fix:';

function fixesFor({ state, node, climb: { circumstances, setbacks } }: Situation): RememberedFix[] {
  const definition = versionOf(definitionOf(state, node.spec.id).written);
  // One that was chosen for an earlier failure of this run is no answer to the present one.
  const present = setbacks.at(-1)?.fingerprint;
  return (circumstances.fixes ?? []).filter(
    (fix) =>
      node.origin !== 'repair' &&
      fix.nodeId === definitionIdOf(node.spec.id) &&
      fix.definition === definition &&
      fix.fingerprint === present,
  );
}

function recall(situation: Situation, { id, by, summary: decision, patch }: RememberedFix): Repair {
  const { state, node, climb, random } = situation;
  const summary = `Applied what ${by} decided for the same failure in ${id}: ${decision}`;
  const terms = { level: 3, strategy: 'ANALOGIZE', key: FIX_KEY + id, proposedBy: by, decisionId: id } as const;
  const repair = loopBack(situation, summary, { ...terms, evidence: [summary], feedback: feedbackOf(climb) });
  if (patch) return { ...repair, patch, changes: changesOfPatch(state, node, patch, true) };
  const { policy } = state.workflow;
  const { retryAfterMs = backoffMs(policy, climb.tries, random) } = climb.failure;
  return canResend(climb.failure) ? { ...repair, delayMs: retryAfterMs } : repair;
}

/** The decisions that people chose to remember for this failure, as repairs. */
export function* analogize(situation: Situation): Generator<Repair> {
  for (const fix of fixesFor(situation).filter(({ repairKey }) => !repairKey)) {
    try {
      yield recall(situation, fix);
    } catch (error) {
      // The workflow has changed since, and the fix no longer fits it.
      if (!(error instanceof ReweaveError)) throw error;
    }
  }
}

/** The first remembered decision that is new to this climb and passes the guards. */
export function rememberedRepair(situation: Situation): Repair | undefined {
  const { state, node, climb } = situation;
  return [...analogize(situation)].find(
    (fix) => !climb.tried.includes(fix.key ?? '') && !objectionTo(state, node, fix),
  );
}

/** The keys of the suggested repairs whose approval is remembered for this failure. */
export function approvedKeys(situation: Situation): string[] {
  return fixesFor(situation).flatMap(({ repairKey }) => repairKey ?? []);
}

/** The suggested repair as approved, if a person's approval of it is remembered. */
export function rememberedApproval(situation: Situation, suggestion: Repair): Repair | undefined {
  const approval = fixesFor(situation).find(({ repairKey }) => repairKey && repairKey === suggestion.key);
  return approval && { ...suggestion, proposedBy: approval.by, decisionId: approval.id };
}
