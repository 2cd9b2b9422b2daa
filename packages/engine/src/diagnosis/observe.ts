import type { Json } from '../json.ts';
import { jobOf } from '../run/job.ts';
import type { NodeState } from '../run/state.ts';
import type { Turn } from '../run/turn.ts';
import { confidenceOf } from './confidence.ts';

/** Reports the node's latest output, if it says anything about a skill's accuracy or drift. A helper's does not. */
export function observe(turn: Turn, node: NodeState, output: Json | undefined, wrong: boolean): void {
  const { spec, scores } = node;
  if (output === undefined || spec.role || node.tries === 0) return;
  if (!spec.method.skill && !scores && confidenceOf(output) === undefined) return;
  turn.order({ type: 'observe', job: jobOf(turn.state, node), output, scores, wrong });
}
