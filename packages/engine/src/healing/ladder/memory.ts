import { definitionOf } from '../../core/graph.ts';
import { ReweaveError } from '../../model/errors.ts';
import { definitionIdOf } from '../../model/ids.ts';
import type { RememberedFix } from '../../model/records/escalation.ts';
import type { Repair } from '../../model/records/repair.ts';
import { versionOf } from '../breakers/path.ts';
import { changesOf } from '../mutations/from-patch.ts';
import { objectionTo } from './guards.ts';
import { loopBack } from './remedies.ts';
import type { Situation } from './situation.ts';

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
  const { state, node } = situation;
  const summary = `Applied what ${by} decided for the same failure in ${id}: ${decision}`;
  const terms = { level: 3, strategy: 'ANALOGIZE', key: `fix:${id}`, proposedBy: by, decisionId: id } as const;
  const repair = loopBack(situation, summary, { ...terms, evidence: [summary] });
  return patch ? { ...repair, patch, changes: changesOf(state, node, patch, true) } : repair;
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

/** What a person has answered before, if anything, where this repair would now be put to one. */
export function rememberedAnswer(situation: Situation, suggestion: Repair): Repair | undefined {
  const { state, node, climb } = situation;
  const approval = fixesFor(situation).find(({ repairKey }) => repairKey && repairKey === suggestion.key);
  if (approval) return { ...suggestion, proposedBy: approval.by, decisionId: approval.id };
  return [...analogize(situation)].find(
    (fix) => !climb.tried.includes(fix.key ?? '') && !objectionTo(state, node, fix),
  );
}
