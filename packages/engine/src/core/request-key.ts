// A request that writes may be `idempotent` only because its service knows it again by its key. So the same request,
// which nothing has undone, goes out under the same key, whatever has had it sent again.
import { leavesEffect } from '../model/method.ts';
import type { KeyOrigin } from '../model/records/prior.ts';
import type { Instance } from './instance.ts';
import type { RunState } from './state.ts';

export function keyOriginOf({ head }: RunState, { spec, keySource, generation }: Instance): KeyOrigin {
  return { runId: head.id, nodeId: spec.id, ...keySource, generation };
}

/** That of its last request, if it is such a step. One that needs approval is sent on a person's word, and perhaps edited. */
export function lastingKeyOf(state: RunState, node: Instance): KeyOrigin | undefined {
  const { method, approve } = node.spec;
  const { action } = method;
  if (action.type !== 'http' || action.method === 'GET' || leavesEffect(method) || approve) return undefined;
  return node.kept ? node.prior?.key : keyOriginOf(state, node);
}
