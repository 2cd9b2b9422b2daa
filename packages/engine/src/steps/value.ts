import type { Instance } from '../core/instance.ts';
import { jobOf } from '../core/job.ts';
import type { Turn } from '../core/turn.ts';
import type { ActionOf } from '../model/action.ts';
import type { Rendered } from '../model/job.ts';
import { type Json, stringifyJson } from '../model/json.ts';
import { leavesEffect } from '../model/method.ts';
import { passGate } from './gate.ts';
import type { StepKind } from './kind.ts';

/** Takes an output that the engine has formed through the node's gate, as one try. `unreadable` rejects it at once. */
export function produce(turn: Turn, node: Instance, rendered: Rendered<Json>, unreadable?: string): void {
  const { id: nodeId, method } = node.spec;
  if ('failure' in rendered) {
    turn.rules.failed(turn, node, { failure: rendered.failure });
    return;
  }
  const output = rendered.value;
  turn.emit('NodeStarted', { nodeId, hasEffect: leavesEffect(method) || undefined });
  const rejection = unreadable
    ? ({ kind: 'INVALID_OUTPUT', message: unreadable } as const)
    : turn.render.rejection(jobOf(turn.state, node), output);
  passGate(turn, node, { rejection, bytes: stringifyJson(output).length }, {}, output);
}

export const VALUE: StepKind<ActionOf<'value'>> = {
  begin: (turn, node, { value }) =>
    produce(turn, node, turn.render.value(value, { ...jobOf(turn.state, node), now: node.grant?.shownAt })),
};
