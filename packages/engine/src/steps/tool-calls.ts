// The children that an agent opens for the calls of one reply.
import { openChild } from '../core/conversation.ts';
import type { Child } from '../core/events.ts';
import { childrenOf, formerChildrenOf } from '../core/graph.ts';
import type { Instance } from '../core/instance.ts';
import type { RunState } from '../core/state.ts';
import { type AgentReply, type AskedCall, callIdsOf } from '../model/agent.ts';
import { withSortedKeys } from '../model/equal.ts';
import { fingerprint } from '../model/fingerprint.ts';
import { definitionIdOf, localNameOf } from '../model/ids.ts';
import { stringifyJson } from '../model/json.ts';
import { isRepeatable } from '../model/method.ts';
import { standingEffects } from '../model/records/effect.ts';
import type { Prior } from '../model/records/prior.ts';

export function digestOfCall({ name, arguments: given }: AskedCall): string {
  return fingerprint(name, stringifyJson(withSortedKeys(given)));
}

/** A turn's name among its agent's priors is its number, and a call's is as in `2/refund`. */
export function priorNameOf(id: string, { turn, call }: NonNullable<Instance['place']>): string {
  return call ? `${turn}/${localNameOf(id)}` : `${turn}`;
}

/** The calls whose failure went back to the model while some part of their work may stand. */
function doubtfulCallsOf(state: RunState, agent: Instance): Instance[] {
  const hasLeftEffects = (node: Instance): boolean =>
    standingEffects(node).some(({ method }) => !isRepeatable(method)) ||
    formerChildrenOf(state, node).some(hasLeftEffects);
  return childrenOf(state, agent).filter((call) => call.phase.type === 'Skipped' && hasLeftEffects(call));
}

/** Other arguments make it other work, unless the service broke down, which says nothing against the arguments. */
function wouldRepeat({ place, climb }: Instance, tool: string, digest: string): boolean {
  return place?.call?.digest === digest || (place?.call?.tool === tool && (climb?.failure.status ?? 0) >= 500);
}

/**
 * A call continues the same call of the run that is being replayed. If that one's side effect stands it is found in any
 * turn, and another call of its tool is compared with it, as that may be the same work in other words.
 */
function priorFor(
  priors: Prior[],
  taken: Set<number>,
  name: string,
  digest: string,
): Pick<Child, 'prior' | 'sharesPrior'> {
  const find = (test: (prior: Prior) => boolean): number | undefined => {
    const place = priors.findIndex((prior, at) => !taken.has(at) && test(prior));
    return place < 0 ? undefined : place;
  };
  const toolOf = (path: string): string => localNameOf(definitionIdOf(path));
  const same =
    find((prior) => prior.item === digest && prior.name === name) ??
    find((prior) => prior.item === digest && prior.standsIn !== undefined);
  if (same !== undefined) {
    taken.add(same);
    return { prior: same };
  }
  const alike = find((prior) => prior.standsIn !== undefined && toolOf(prior.name) === toolOf(name));
  return alike === undefined ? {} : { prior: alike, sharesPrior: true };
}

export function callsFor(state: RunState, agent: Instance, asking: Instance, reply: AgentReply): Child[] {
  const turn = asking.place?.turn ?? 0;
  const doubtful = doubtfulCallsOf(state, agent);
  const taken = new Set<number>();
  return callIdsOf(asking.spec.id, reply).flatMap((id, index) => {
    const call = reply.calls[index];
    if (id === undefined || call?.tool === undefined || openChild(state, id)) return [];
    const { tool } = call;
    const digest = digestOfCall(call);
    const repeats = doubtful.findLast((earlier) => wouldRepeat(earlier, tool, digest))?.spec.id;
    const place = { turn, call: { index, tool, digest, repeats } };
    return { id, place, ...priorFor(agent.prior?.children ?? [], taken, priorNameOf(id, place), digest) };
  });
}
