import { standingEffects } from '../model/records/effect.ts';
import type { Evolvers } from './events.ts';
import { isDone } from './graph.ts';
import type { Instance } from './instance.ts';
import { moveTo, waitOf } from './phase.ts';
import { redefine } from './redefine.ts';
import { changeNode } from './run-index.ts';
import { isFinished, type RunHead, type RunState, type RunStatus } from './state.ts';

/** Time in which a run waits, is queued or has finished does not count against its budget. */
function setStatus(head: RunHead, status: RunStatus, at: number, queued = false): void {
  head.pausedMs += at - (head.pausedAt ?? at);
  head.pausedAt = queued || status === 'PAUSED' || status === 'WAITING' || isFinished(status) ? at : undefined;
  head.finishedAt = isFinished(status) ? at : undefined;
  head.status = status;
}

/** Whether an abort found it at work, or waiting for an approval, an answer or more budget, and so not failed. */
function wasCutOff({ escalations }: RunState, node: Instance): boolean {
  const wait = waitOf(node);
  if (!wait || !('escalationId' in wait)) return node.phase.type !== 'Failed';
  const asked = escalations.get(wait.escalationId);
  return asked?.kind === 'BUDGET' || !asked?.failure;
}

export const RUN_EVOLVERS: Evolvers = {
  RunStarted() {
    throw new Error('A run starts only once.');
  },

  RunStatusChanged: ({ head }, { status, queued }, at) => setStatus(head, status, at, queued),

  RunAdmitted: ({ head }) => delete head.awaitsTurn,

  RunAborted(state, { ending, reason }, at) {
    delete state.head.awaitsTurn;
    Object.assign(state.head, { ending, failureReason: reason, undosOrdered: undefined });
    setStatus(state.head, 'COMPENSATING', at);
    for (const [id, node] of state.nodes) {
      const isUnstarted = (node.phase.type === 'Blocked' || node.phase.type === 'Ready') && !node.unwanted;
      if (isDone(node) || isUnstarted || node.phase.type === 'Failed') continue;
      changeNode(state, id, () =>
        moveTo(node, { type: 'Failed', resume: 'action', interrupted: wasCutOff(state, node) || undefined }),
      );
    }
  },

  RunFinished({ head, nodes }, { status, output }, at) {
    setStatus(head, status, at);
    head.standing = head.ending && [...nodes].filter(([, node]) => standingEffects(node).length > 0).map(([id]) => id);
    head.output = output;
  },

  RunReopened({ head }, _, at) {
    setStatus(head, 'EXECUTING', at);
    head.output = undefined;
    if (head.limit) head.awaitsTurn = true;
  },

  RunRedefined: redefine,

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
