import type { Evolvers } from '../../core/events.ts';
import { ofInstance } from '../../core/evolve-instances.ts';
import type { Instance } from '../../core/instance.ts';
import { moveTo, resumeOf } from '../../core/phase.ts';
import { changeNode } from '../../core/run-index.ts';
import { isFinished, type RunState } from '../../core/state.ts';
import type { Escalation } from '../../model/records/escalation.ts';
import { probeAfter } from './parking.ts';

function changeEscalation(state: RunState, id: string, change: (escalation: Escalation) => void): void {
  const escalation = state.escalations.get(id);
  if (escalation) change(escalation);
  state.index.touched.escalations.add(id);
}

function waitFor(node: Instance, { id, parkedOn }: Escalation): void {
  moveTo(node, {
    type: 'Waiting',
    on: { type: parkedOn ? 'breaker' : 'person', escalationId: id },
    resume: resumeOf(node),
  });
}

export const ESCALATION_EVOLVERS: Evolvers = {
  EscalationOpened(state, { escalation }) {
    const { id, nodeId, kind, ofRun } = escalation;
    state.escalations.set(id, { ...escalation });
    state.index.touched.escalations.add(id);
    if (kind === 'BUDGET') state.index.budgetEscalationId = id;
    if (ofRun) state.head.heldBy = id;
    else
      changeNode(state, nodeId, (node) => {
        node.escalationId = id;
        if (!isFinished(state.head.status)) waitFor(node, escalation);
      });
  },

  EscalationHeld: (state, { id, ...held }) =>
    changeEscalation(state, id, (escalation) =>
      Object.assign(escalation, held, { deadlineAt: undefined, parkedOn: undefined, outwait: undefined }),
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
      else
        changeNode(state, escalation.nodeId, (node) => {
          node.escalationId = undefined;
          if (node.climb && escalation.outwait && status === 'EXPIRED') node.climb.outwaited = true;
        });
    }),

  NodeParked: ofInstance((node, { escalationId }, at, state) =>
    changeEscalation(state, escalationId, (escalation) => {
      escalation.probeAfter = node.climb && probeAfter(node.climb.failure, at);
      waitFor(node, escalation);
    }),
  ),
};
