// A request that writes may be `idempotent` only because its service knows it again by its key. So the same request,
// which nothing has undone, goes out under the same key, whatever has had it sent again.
import { leavesEffect } from '../model/method.ts';
import type { KeyOrigin } from '../model/records/prior.ts';
import type { Instance } from './instance.ts';
import type { RunState } from './state.ts';

export function keyOriginOf({ head }: RunState, { spec, keySource, generation }: Instance): KeyOrigin {
  return { runId: head.id, nodeId: spec.id, ...keySource, generation };
}

/**
 * What the key of its last request was made from, if it is an idempotent `http` write. A step that needs approval has
 * none, as a person may edit its request.
 */
export function lastingKeyOf(state: RunState, node: Instance): KeyOrigin | undefined {
  const { method, approve } = node.spec;
  const { action } = method;
  if (action.type !== 'http' || action.method === 'GET' || leavesEffect(method) || approve) return undefined;
  return node.kept ? node.prior?.key : keyOriginOf(state, node);
}
