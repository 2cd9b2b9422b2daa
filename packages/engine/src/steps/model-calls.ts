import { admissionOf, hasMoney, reservationOf, timeLeftMs } from '../core/budget.ts';
import { nodeOf } from '../core/graph.ts';
import type { InputOf } from '../core/inputs.ts';
import type { Turn } from '../core/turn.ts';

/** Every model call is checked against the budget: failovers, hedges, reviews and plans too. Only an undo is exempt. */
export function calling(turn: Turn, call: InputOf<'calling'>): void {
  const { state } = turn;
  const { nodeId, purpose, model, prompt, size, after } = call;
  const node = nodeOf(state, nodeId);
  const reserved = purpose === 'UNDO' ? undefined : reservationOf(state.head, size);
  if (purpose !== 'UNDO') {
    if (node.unwanted || timeLeftMs(state.head, turn.now) <= 0) return;
    const admission = admissionOf(state, nodeId, { size, isHedge: after !== undefined });
    const isOwnWork = purpose === 'ACTION' || purpose === 'CHECK';
    if (admission === 'refuse' && reserved && isOwnWork) turn.emit('CallRefused', { nodeId, cost: reserved.least });
    if (admission !== 'start' || !hasMoney(state.head, 0)) return;
  }
  const failoverId = after && purpose === 'ACTION' ? turn.rules.failover(turn, node, call, after) : undefined;
  turn.emit('ModelCalled', { nodeId, purpose, model, prompt, failoverId, reserved });
}

/** An option that the model ignored is reported once in a run, however many items or turns meet it. */
export function called(turn: Turn, { type: _, ignored = [], ...answer }: InputOf<'called'>): void {
  turn.emit('ModelAnswered', answer);
  for (const sentence of ignored) {
    if (![...turn.state.warnings.values()].some(({ message }) => message === sentence))
      turn.warn('OPTION_IGNORED', answer.nodeId, sentence);
  }
}
