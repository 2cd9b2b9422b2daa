import { nodeOf } from '../core/graph.ts';
import type { InputOf } from '../core/inputs.ts';
import { jobOf } from '../core/job.ts';
import { waitOf } from '../core/phase.ts';
import { listenerKey } from '../core/run-index.ts';
import type { Turn } from '../core/turn.ts';
import type { ActionOf } from '../model/action.ts';
import { stringifyJson } from '../model/json.ts';
import { quoteMessage } from '../model/words.ts';
import { type StepKind, startTimeout, valueOrFail } from './kind.ts';
import { produce } from './value.ts';

export function listen(turn: Turn, name: string, key?: string): void {
  turn.order({ type: 'listen', name, key });
}

export const WAIT: StepKind<ActionOf<'wait'>> = {
  begin(turn, node, action) {
    const job = jobOf(turn.state, node);
    // A value keeps a reference to a secret in it, where a text has only a mask, which would match any other.
    const textOf = (template: string): string | undefined => {
      const value = valueOrFail(turn, node, turn.render.value(template, job));
      return value === undefined || typeof value === 'string' ? value : value === null ? '' : stringifyJson(value);
    };
    const name = textOf(action.event);
    const key = name === undefined || action.key === undefined ? undefined : textOf(action.key);
    if (name === undefined || (action.key !== undefined && key === undefined)) return;
    if (key === '') {
      const message = `The key ${quoteMessage(action.key ?? '')} is empty, so no event could match it.`;
      valueOrFail(turn, node, { failure: { kind: 'INVALID_REQUEST', message, unbuildable: true, didNothing: true } });
      return;
    }
    turn.emit('WaitBegan', { nodeId: node.spec.id, on: { type: 'event', name, key, until: startTimeout(turn, node) } });
    listen(turn, name, key);
  },
};

/** The oldest of those that listen under this key and had not timed out when the event was sent. */
function takerOf({ state, now }: Turn, key: string, sentAt: number): string | undefined {
  for (const id of state.index.listeners.get(key) ?? []) {
    const until = waitOf(nodeOf(state, id))?.until ?? Infinity;
    if (sentAt <= until || now < until) return id;
  }
  return undefined;
}

/** A wait for that very key comes before one that takes any. */
export function signalled(turn: Turn, { id: eventId, name, key, data, at }: InputOf<'signalled'>): void {
  const { head, index } = turn.state;
  if (index.takenEvents.has(eventId) || at < head.startedAt || head.ending || head.heldBy) return;
  const nodeId = takerOf(turn, listenerKey(name, key), at) ?? takerOf(turn, listenerKey(name), at);
  if (nodeId === undefined) return;
  turn.emit('EventTaken', { nodeId, eventId });
  produce(turn, nodeOf(turn.state, nodeId), { value: data });
}
