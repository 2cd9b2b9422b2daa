import { type Action, isPerformed, modelsOf } from './action.ts';
import type { Method } from './workflow.ts';

const WITHOUT_EFFECTS: ReadonlySet<Action['type']> = new Set(['llm', 'turn', 'file', 'join', 'joint', 'pick']);

/** Whether running it twice does no harm. */
export function isRepeatable(method: Method): boolean {
  return method.idempotent === true || WITHOUT_EFFECTS.has(method.action.type) || !isPerformed(method.action);
}

export function isUndoable(method: Method): boolean {
  return method.undo !== undefined || method.snapshot !== undefined;
}

/** Whether it can still be taken back once it is done, which a pivot cannot. */
export function isReversible(method: Method): boolean {
  return isUndoable(method) && !method.pivot;
}

/** Whether a repair may run it on its own authority, and run it again. An agent's tools may do anything. */
export function isSafeToTry(method: Method): boolean {
  return !method.pivot && method.action.type !== 'agent' && (isRepeatable(method) || isUndoable(method));
}

/** Whether an abort has anything to undo or report once it has run. */
export function leavesEffect(method: Method): boolean {
  return !isRepeatable(method) || isUndoable(method) || method.pivot === true;
}

export function callsModels(action: Action | undefined): boolean {
  return action !== undefined && modelsOf(action).length > 0;
}
