import type { Instance } from '../../core/instance.ts';
import { jobOf } from '../../core/job.ts';
import type { Turn } from '../../core/turn.ts';
import { answersItself } from '../../model/action.ts';
import type { Json } from '../../model/json.ts';
import { answeringModel } from '../../model/records/attempt.ts';
import { confidenceOf } from './confidence.ts';

/** Reports the node's latest output, if it says anything about a skill's accuracy or drift. A helper's does not. */
export function observe(turn: Turn, node: Instance, output: Json | undefined, wrong: boolean): void {
  const { spec, scores } = node;
  if (output === undefined || spec.role || node.tries === 0 || !answersItself(spec.method.action)) return;
  if (!spec.method.skill && !scores && confidenceOf(output) === undefined) return;
  turn.order({ type: 'observe', job: jobOf(turn.state, node), output, scores, model: answeringModel(node), wrong });
}
