import type { EscalationEvents, Evolvers } from '../run/events.ts';
import { changeNode } from '../run/run-index.ts';
import { isFinished, type RunState } from '../run/state.ts';
import type { Escalation } from './escalation.ts';

function changeEscalation(state: RunState, id: string, change: (escalation: Escalation) => void): void {
  const escalation = state.escalations.get(id);
  if (escalation) change(escalation);
  state.index.touched.escalations.add(id);
}

export const ESCALATION_EVOLVERS: Evolvers<EscalationEvents> = {
  EscalationOpened(state, { escalation }) {
    const { id, nodeId, kind } = escalation;
    state.escalations.set(id, { ...escalation });
    state.index.touched.escalations.add(id);
    if (kind === 'BUDGET') state.index.budgetEscalationId = id;
    if (escalation.ofRun) state.head.heldBy = id;
    else
      changeNode(state, nodeId, (node) => {
        node.escalationId = id;
        if (!isFinished(state.head.status)) node.status = 'WAITING';
      });
  },

  EscalationHeld: (state, { id, ...held }) =>
    changeEscalation(state, id, (escalation) =>
      Object.assign(escalation, held, { deadlineAt: undefined, parkedOn: undefined }),
    ),

  EscalationReminded: (state, { id, deadlineAt }) =>
    changeEscalation(state, id, (escalation) => {
      Object.assign(escalation, { deadlineAt, reminders: escalation.reminders + 1 });
    }),

  EscalationClosed: (state, { id, status, resolution }) =>
    changeEscalation(state, id, (escalation) => {
      Object.assign(escalation, { status, resolution });
      if (escalation.kind === 'BUDGET') state.index.budgetEscalationId = undefined;
      if (escalation.ofRun) state.head.heldBy = undefined;
      else changeNode(state, escalation.nodeId, (node) => Object.assign(node, { escalationId: undefined }));
    }),

  NodeParked: (state, { nodeId }) => changeNode(state, nodeId, (node) => Object.assign(node, { status: 'WAITING' })),
};
