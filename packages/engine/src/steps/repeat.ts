import { nodeOf } from '../core/graph.ts';
import type { Instance } from '../core/instance.ts';
import { jobOf, withoutArguments } from '../core/job.ts';
import type { RunState } from '../core/state.ts';
import type { Turn } from '../core/turn.ts';
import type { ActionOf } from '../model/action.ts';
import type { Json } from '../model/json.ts';
import { quoteMessage } from '../model/words.ts';
import { openChildren, priorNamed } from './children.ts';
import { complete } from './gate.ts';
import { type StepKind, valueOrFail } from './kind.ts';
import { waitUntil } from './sleep.ts';

type Repeat = ActionOf<'repeat'>;

function roundsOf({ index }: RunState, { spec }: Instance): number {
  return index.children.get(spec.id)?.open ?? 0;
}

function openRound(turn: Turn, node: Instance): void {
  const round = roundsOf(turn.state, node) + 1;
  openChildren(turn, node, {
    children: [{ id: `${node.spec.id}[${round}]`, scope: { round }, prior: priorNamed(node, `${round}`) }],
  });
}

/** What the loop gives if it ends with the rounds that it has had. */
export function outputOfRounds(state: RunState, node: Instance, { collect }: Repeat): Json {
  const outputAt = (round: number): Json => nodeOf(state, `${node.spec.id}[${round}]`).output ?? null;
  const rounds = roundsOf(state, node);
  return collect ? Array.from({ length: rounds }, (_, place) => outputAt(place + 1)) : outputAt(rounds);
}

export const REPEAT: StepKind<Repeat> = {
  begin: openRound,
  goOn: openRound,

  childrenSettled(turn, node, action) {
    const { state, now } = turn;
    const nodeId = node.spec.id;
    const rounds = roundsOf(state, node);
    const last = nodeOf(state, `${nodeId}[${rounds}]`);
    // A round that was dropped or rejected has nothing to improve on, and its default ends the loop.
    const isOver =
      last.phase.type === 'Skipped' ||
      valueOrFail(
        turn,
        node,
        turn.render.condition(action.until, withoutArguments(jobOf(state, last)), last.output ?? null),
      );
    const isAtMax = rounds >= action.max + (node.extraRounds ?? 0);
    if (isOver === undefined) return;
    if (isOver || (isAtMax && action.onMax === 'keep')) {
      complete(turn, node, { output: outputOfRounds(state, node, action) });
    } else if (isAtMax) {
      const message = `After ${rounds} rounds, ${quoteMessage(action.until)} still does not hold.`;
      turn.rules.failed(turn, node, { failure: { kind: 'CHECK_FAILED', message, atMax: true, needsPerson: true } });
    } else if (action.everyMs) {
      waitUntil(turn, node, now + action.everyMs);
    } else {
      openRound(turn, node);
    }
  },
};
