import { nodeOf } from '../core/graph.ts';
import type { Instance } from '../core/instance.ts';
import type { Turn } from '../core/turn.ts';
import type { Circumstances } from '../model/diagnosis.ts';
import type { Json } from '../model/json.ts';
import { named } from '../model/words.ts';
import { judgeSuspicions } from './culprit/suspicion.ts';
import { overconfidence } from './diagnosis/confidence.ts';
import { observe } from './diagnosis/observe.ts';
import { closeEscalation } from './escalations/close.ts';
import { reviewersOf } from './ladder/models.ts';
import { proveRepairs } from './mutations/judge.ts';

function warnOfDrafts(turn: Turn, { spec }: Instance): void {
  if (spec.role || !spec.addedNeeds) return;
  const drafts = spec.addedNeeds
    .map((id) => nodeOf(turn.state, id).spec)
    .flatMap(({ role, standsFor = '' }) => (role?.type === 'draft' ? standsFor : []));
  if (drafts.length > 0)
    turn.warn('DEGRADED', spec.id, `The output of ${named(spec.id)} was built on a draft of ${named(drafts)}.`);
}

/** The instance is done or skipped, so the repairs and suspicions that waited for its result are judged. */
export function noteSettled(turn: Turn, node: Instance, isSupplied: boolean): void {
  if (node.phase.type === 'Done' && !isSupplied) {
    if (!node.kept) observe(turn, node, node.output, false);
    warnOfDrafts(turn, node);
  }
  closeEscalation(turn, node, { note: 'Its route is back.' });
  judgeSuspicions(turn, node);
  proveRepairs(turn, node);
}

/** A confident output is reviewed if its skill's record is far below that confidence, and there is a reviewer. */
export function doubtOf(
  turn: Turn,
  node: Instance,
  output: Json | undefined,
  { accuracy }: Circumstances,
): string | undefined {
  const doubt = overconfidence(output, accuracy);
  return doubt && !turn.draining && reviewersOf(turn.state, node).length > 0 ? doubt : undefined;
}
