import { jobOf } from '../run/job.ts';
import { consumersOf, nodeOf } from '../run/run-index.ts';
import type { NodeState } from '../run/state.ts';
import type { Turn } from '../run/turn.ts';
import type { Climb } from './climb.ts';
import { allowedModelsOf, reviewersOf } from './models.ts';

const SHOWN_NEIGHBOURS = 40;

export function askReviewers(turn: Turn, node: NodeState, by: 'review' | 'audit', complaint: string): void {
  const { state } = turn;
  turn.emit('NodeExamined', { nodeId: node.spec.id, by });
  turn.order({
    type: 'review',
    job: jobOf(state, node),
    output: node.candidate ?? null,
    complaint,
    models: reviewersOf(state, node),
  });
}

function askPlanner(turn: Turn, node: NodeState, { failure, steps }: Climb): void {
  const { state } = turn;
  const { id, needs } = node.spec;
  const neighbours = [...needs, ...consumersOf(state, id)]
    .slice(0, SHOWN_NEIGHBOURS)
    .map((other) => nodeOf(state, other).spec);
  turn.emit('NodeExamined', { nodeId: id, by: 'plan' });
  turn.order({
    type: 'plan',
    job: jobOf(state, node),
    failure,
    neighbours,
    tried: steps.map(({ summary }) => summary),
    models: allowedModelsOf(state, node.spec),
  });
}

/** Puts a question to models. The climb goes on with their answer. Interrupted work must land first. */
export function ask(turn: Turn, node: NodeState, climb: Climb, question: 'review' | 'plan'): void {
  if (turn.draining || node.flight) turn.emit('NodeDeferred', { nodeId: node.spec.id, next: 'climb' });
  else if (question === 'plan') askPlanner(turn, node, climb);
  else askReviewers(turn, node, 'review', climb.failure.message);
}
