// What a replay takes over from an agent beyond the results of its turns and calls.
import { turnsOf } from '../../core/conversation.ts';
import { isDone } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import type { RunState } from '../../core/state.ts';
import { turnIdOf } from '../../model/agent.ts';
import type { Prior } from '../../model/records/prior.ts';
import { remarkOn } from '../../steps/agent.ts';

/**
 * A rejection stands. A failure stands once the model has gone on from it, unless the agent then got nowhere, as the
 * replay may be meant to try a tool that has been mended.
 */
export function lastingErrorOf(state: RunState, agent: Instance, { phase, place }: Instance): Prior['error'] {
  if (phase.type !== 'Skipped' || phase.error === undefined || !place) return undefined;
  if (phase.why === 'rejected') return { why: 'rejected', message: phase.error };
  const isBuiltOn = isDone(state.nodes.get(turnIdOf(agent.spec.id, place.turn + 1)));
  const hasStalled = agent.output === undefined && agent.climb?.failure.atMax;
  return isBuiltOn && !hasStalled ? { why: 'failed', message: phase.error } : undefined;
}

/** An answer that was blamed or flagged would pass its gate again, so the replay goes on with the turn that was due. */
export function remarkAfterBlame(state: RunState, agent: Instance): Prior[] {
  if (agent.output === undefined || agent.candidate === undefined) return [];
  return [{ name: `${turnsOf(state, agent.spec.id).length + 1}`, remark: remarkOn(agent, true) }];
}
