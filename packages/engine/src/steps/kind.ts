import type { Instance } from '../core/instance.ts';
import type { Turn } from '../core/turn.ts';
import type { Action } from '../model/action.ts';
import type { Rendered } from '../model/job.ts';

/** What one kind of step does. Conditions, approvals and earlier work have been dealt with before it begins. */
export interface StepKind<A extends Action = Action> {
  begin(turn: Turn, node: Instance, action: A): void;
  /** All that runs inside it has settled. */
  childrenSettled?(turn: Turn, node: Instance, action: A): void;
  /** Its turn has come after a timer of its own. */
  goOn?(turn: Turn, node: Instance, action: A): void;
}

/** The value, or nothing if it could not be rendered, which fails the instance. Only a person can mend a template. */
export function valueOrFail<T>(turn: Turn, node: Instance, rendered: Rendered<T>): T | undefined {
  if ('value' in rendered) return rendered.value;
  turn.rules.failed(turn, node, { failure: { ...rendered.failure, needsPerson: true } });
  return undefined;
}

/** When the node's `timeout` ends, counted from now. The run is woken then. */
export function startTimeout(turn: Turn, { spec }: Instance): number | undefined {
  if (spec.timeoutMs === undefined) return undefined;
  turn.order({ type: 'wake', nodeId: spec.id, at: turn.now + spec.timeoutMs });
  return turn.now + spec.timeoutMs;
}
