import { type Instance, retryAtOf, waitOf } from '@reweave/engine';
import { orNull, timeView } from './time.ts';

export const WAIT_KINDS = ['TIME', 'RETRY', 'EVENT', 'WORKER', 'PERSON', 'BREAKER'] as const;

export interface WaitView {
  nodeId: string;
  kind: (typeof WAIT_KINDS)[number];
  event: string | null;
  key: string | null;
  queue: string | null;
  until: string | null;
}

const KINDS = { timer: 'TIME', event: 'EVENT', task: 'WORKER', person: 'PERSON', breaker: 'BREAKER' } as const;

/** A node that waits only for the nodes inside it has no wait of its own. */
export function waitView(node: Instance): WaitView | null {
  const wait = waitOf(node);
  if (!wait || wait.type === 'children') return null;
  const { action } = node.spec.method;
  return {
    nodeId: node.spec.id,
    kind: retryAtOf(node) === undefined ? KINDS[wait.type] : 'RETRY',
    event: wait.type === 'event' ? wait.name : null,
    key: (wait.type === 'event' ? wait.key : undefined) ?? null,
    queue: wait.type === 'task' && action.type === 'worker' ? action.queue : null,
    until: orNull(wait.until, timeView),
  };
}
