import { nodeOf, sourcesOf } from '../core/graph.ts';
import type { Instance } from '../core/instance.ts';
import { plainJobOf } from '../core/job.ts';
import { hasFreshResult } from '../core/run-index.ts';
import type { RunState } from '../core/state.ts';
import type { Turn } from '../core/turn.ts';
import { isPerformed } from '../model/action.ts';
import { turnIdOf } from '../model/agent.ts';
import type { Job } from '../model/job.ts';
import { callsModels, isRepeatable } from '../model/method.ts';
import { standingEffects } from '../model/records/effect.ts';
import { named } from '../model/words.ts';
import { skip } from './conditions.ts';
import { complete, startCheck } from './gate.ts';

/**
 * A tool may read what the steps before it left outside the run. So if one of those ran again, so does a tool that is
 * harmless. After a correction the cause lies outside the item, and what the item reads of it is in its digest.
 */
function isOutdated(state: RunState, { spec, prior, parent = '', place }: Instance): boolean {
  const { method } = spec;
  // A turn's digest covers only the turn before it. If that one was kept, all earlier ones were the same too.
  if (place && !place.call) return place.turn > 1 && !nodeOf(state, turnIdOf(parent, place.turn - 1)).kept;
  if (prior?.standsIn || !isRepeatable(method) || callsModels(method.action) || !isPerformed(method.action))
    return false;
  return (prior?.isOwn ? spec.needs : sourcesOf(state, spec.id)).some((id) => hasFreshResult(state, nodeOf(state, id)));
}

/** One module often holds many steps, so an edit of it is no reason to repeat a side effect that stands. */
function hasNewCode(turn: Turn, node: Instance, job: Job): boolean {
  const { code, standsIn, keepsDespiteCode } = node.prior ?? {};
  if (keepsDespiteCode) return false;
  return code !== undefined && !standsIn && standingEffects(node).length === 0 && turn.render.code(job) !== code;
}

/** Whether it has kept its prior result, as its work is the same. The same work that failed keeps its idempotency key. */
export function keepsPrior(turn: Turn, node: Instance): boolean {
  const { spec, prior } = node;
  const nodeId = spec.id;
  if (prior?.digest === undefined || node.compared) return false;
  const job = plainJobOf(turn.state, node);
  const work = turn.render.work(job, prior.reads);
  const isSame = 'value' in work && work.value === prior.digest;
  if (isSame && prior.error) {
    turn.emit('WorkCompared', { nodeId, keeps: 'key', edits: prior.edits });
    skip(turn, node, prior.error.why, prior.error.message);
    return true;
  }
  if (
    !isSame ||
    prior.output === undefined ||
    turn.render.rejection(job, prior.output) ||
    isOutdated(turn.state, node) ||
    hasNewCode(turn, node, job)
  ) {
    turn.emit('WorkCompared', { nodeId, keeps: isSame ? 'key' : 'nothing' });
    return false;
  }
  turn.emit('WorkCompared', { nodeId, keeps: 'output', edits: prior.edits });
  if (prior.degraded) turn.warn('DEGRADED', nodeId, `The output of ${named(nodeId)} was built on a draft.`);
  if (prior.recheck) startCheck(turn, node);
  else complete(turn, node, {});
  return true;
}
