import { consumersOf, nodeOf } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import { jobOf } from '../../core/job.ts';
import type { Turn } from '../../core/turn.ts';
import type { Climb } from '../../model/records/climb.ts';
import { allowedModelsOf, reviewersOf } from './models.ts';

const SHOWN_NEIGHBOURS = 40;

export function askReviewers(turn: Turn, node: Instance, by: 'review' | 'audit', complaint: string): void {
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

function askPlanner(turn: Turn, node: Instance, { failure, steps }: Climb): void {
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

/** Puts a question to models. The climb goes on with their answer. Interrupted work must be answered first. */
export function askModels(turn: Turn, node: Instance, climb: Climb, question: 'review' | 'plan'): void {
  if (turn.draining || node.unwanted) turn.emit('NodeDeferred', { nodeId: node.spec.id, resume: 'ladder' });
  else if (question === 'plan') askPlanner(turn, node, climb);
  else askReviewers(turn, node, 'review', climb.failure.message);
}
