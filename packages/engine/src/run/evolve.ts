import type { Escalation } from '../escalations/escalation.ts';
import { ESCALATION_EVOLVERS } from '../escalations/evolve.ts';
import { LADDER_EVOLVERS } from '../ladder/evolve.ts';
import { standing } from '../saga/effect.ts';
import { SAGA_EVOLVERS } from '../saga/evolve.ts';
import type { EventData, EventOf, EventType, Evolvers, RunEvent, RunEvents } from './events.ts';
import { NODE_EVOLVERS } from './evolve-nodes.ts';
import { initialState, takeTouched } from './records.ts';
import { changeNode, isDone } from './run-index.ts';
import { isFinished, type NodeState, type RunHead, type RunState, type RunStatus } from './state.ts';

/** Time that a run spends paused or finished does not count against its budget. */
function setStatus(head: RunHead, status: RunStatus, at: number): void {
  head.pausedMs += at - (head.pausedAt ?? at);
  head.pausedAt = status === 'PAUSED' || isFinished(status) ? at : undefined;
  head.finishedAt = isFinished(status) ? at : undefined;
  head.status = status;
}

/** Whether an abort found it still at work, or waiting for leave to go on, as against failed for good. */
function wasCutOff(lastEscalations: Map<string, Escalation>, { spec, flight, status }: NodeState): boolean {
  if (status !== 'WAITING') return flight !== undefined || status === 'RETRYING';
  const asked = lastEscalations.get(spec.id);
  return asked?.kind === 'BUDGET' || !asked?.failure;
}

const RUN_EVOLVERS: Evolvers<RunEvents> = {
  RunStarted() {
    throw new Error('A run starts only once.');
  },

  RunStatusChanged: ({ head }, { status }, at) => setStatus(head, status, at),

  RunRecovered(state, { interrupted }) {
    for (const id of interrupted) {
      changeNode(state, id, (node) => Object.assign(node, { crashes: (node.crashes ?? 0) + 1 }));
    }
  },

  RunAborted(state, { ending, reason }, at) {
    Object.assign(state.head, { ending, failureReason: reason, undosOrdered: undefined });
    setStatus(state.head, 'COMPENSATING', at);
    const asked = new Map([...state.escalations.values()].map((escalation) => [escalation.nodeId, escalation]));
    for (const [id, node] of state.nodes) {
      if (isDone(node) || node.status === 'PENDING' || node.status === 'COMPENSATED') continue;
      changeNode(state, id, () =>
        Object.assign(node, { status: 'FAILED', retryAt: undefined, interrupted: wasCutOff(asked, node) || undefined }),
      );
    }
  },

  RunFinished({ head, nodes }, { status, output }, at) {
    setStatus(head, status, at);
    head.standing = head.ending && [...nodes].filter(([, node]) => standing(node).length > 0).map(([id]) => id);
    head.output = output;
  },

  RunReopened({ head }, _, at) {
    setStatus(head, 'EXECUTING', at);
    head.output = undefined;
  },

  BudgetRaised: ({ head }, { budget }) => Object.assign(head, { budget }),

  DeadLettered(state, { letter }) {
    state.deadLetters.set(letter.id, letter);
    state.index.touched.deadLetters.add(letter.id);
  },

  WarningRaised(state, { warning }) {
    state.warnings.set(warning.id, warning);
    if (warning.kind === 'DEGRADED') state.head.degraded = true;
    state.index.touched.warnings.add(warning.id);
  },
};

const EVOLVERS: Evolvers<EventData> = {
  ...RUN_EVOLVERS,
  ...NODE_EVOLVERS,
  ...LADDER_EVOLVERS,
  ...ESCALATION_EVOLVERS,
  ...SAGA_EVOLVERS,
};

/** Applies an event, in place: a copy of the state at each step would cost time in proportion to the graph. */
export function evolve<T extends EventType>(state: RunState, { type, data, at }: EventOf<T>): void {
  EVOLVERS[type](state, data, at);
}

/** The state that a whole log leads to, with nothing marked as touched. */
export function replay(events: Iterable<RunEvent>): RunState {
  let state: RunState | undefined;
  for (const event of events) {
    if (state) evolve(state, event);
    else if (event.type === 'RunStarted') state = initialState(event);
    else break;
  }
  if (!state) throw new Error('The log does not begin with the start of a run.');
  takeTouched(state);
  return state;
}
