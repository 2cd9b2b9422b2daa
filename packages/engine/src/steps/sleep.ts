import type { Instance } from '../core/instance.ts';
import { jobOf } from '../core/job.ts';
import type { Turn } from '../core/turn.ts';
import type { ActionOf } from '../model/action.ts';
import { complete } from './gate.ts';
import { type StepKind, valueOrFail } from './kind.ts';

/** Has the instance wait on a timer of its own, after which its kind's `goOn` is called. */
export function waitUntil(turn: Turn, { spec: { id: nodeId } }: Instance, until: number): void {
  turn.emit('WaitBegan', { nodeId, on: { type: 'timer', since: turn.now, until } });
  turn.order({ type: 'wake', nodeId, at: until });
}

export const SLEEP: StepKind<ActionOf<'sleep'>> = {
  begin(turn, node, { forMs = 0, until }) {
    const end =
      until === undefined
        ? turn.now + forMs
        : valueOrFail(turn, node, turn.render.time(until, jobOf(turn.state, node)));
    if (end !== undefined) waitUntil(turn, node, end);
  },

  goOn: (turn, node) => complete(turn, node, { output: null }),
};
