import type { RunState } from '../core/state.ts';
import { byOrder, type Effect, type EffectReport } from '../model/records/effect.ts';
import { named } from '../model/words.ts';
import { canUndo, isFinishedPivot, protectedBy } from './compensation.ts';

const WHAT_HAPPENED = { RUNNING: 'is running', DONE: 'took effect', UNKNOWN: 'may have taken effect' };

function describe(effect: Effect, isProtected: boolean): string {
  const { status, nodeId } = effect;
  if (status === 'UNDONE') return `${named(nodeId)} was undone.`;
  if (status === 'STUCK') return `The undo of ${named(nodeId)} keeps failing, so its effect may stand.`;
  const happened = `${named(nodeId)} ${WHAT_HAPPENED[status]}`;
  if (isFinishedPivot(effect)) return `${happened}, and is a pivot, which cannot be undone.`;
  if (!canUndo(effect)) return `${happened}, and has no undo.`;
  return isProtected ? `${happened}, and stays, as a pivot was built on it.` : `${happened}, and an abort undoes it.`;
}

/** The run's side effects in the order in which they happened, with what an abort would do, or did, about each. */
export function effectReports(state: RunState): EffectReport[] {
  const nodes = [...state.nodes.values()];
  const kept = protectedBy(state, nodes);
  return nodes
    .flatMap(({ effects = [] }) => effects)
    .sort(byOrder)
    .map((effect) => ({
      nodeId: effect.nodeId,
      status: effect.status,
      undoable: canUndo(effect) && !kept.has(effect.nodeId),
      summary: describe(effect, kept.has(effect.nodeId)),
    }));
}
