import { nodeOf } from '../core/graph.ts';
import { builtOn } from '../core/invalidate.ts';
import type { RunState } from '../core/state.ts';
import { isRepeatable } from '../model/method.ts';
import { byOrder, type Effect, type EffectReport, standingEffects } from '../model/records/effect.ts';
import { named } from '../model/words.ts';
import { canUndo, isFinishedPivot, protectedBy } from '../saga/compensation.ts';

/** What follows from some outputs of a run being wrong. */
export interface Impact {
  /** The instances that were built on them. */
  builtOn: string[];
  /** The side effects of all these that stand, in the order in which they happened. */
  effects: EffectReport[];
}

function whyItStays(effect: Effect, isProtected: boolean): string | undefined {
  if (effect.status === 'STUCK') return 'its undo keeps failing';
  if (isFinishedPivot(effect)) return 'it is a pivot';
  if (!canUndo(effect)) return 'it has no undo';
  return isProtected ? 'a pivot was built on it' : undefined;
}

export function impactOfOutputs(state: RunState, nodeIds: string[]): Impact {
  const wrong = new Set(nodeIds.map((id) => nodeOf(state, id)));
  const all = new Set([...wrong].flatMap((node) => [node, ...builtOn(state, node)]));
  const kept = protectedBy(state, all);
  const effects = [...all].flatMap(standingEffects).sort(byOrder);
  return {
    builtOn: [...all].filter((node) => !wrong.has(node)).map(({ spec }) => spec.id),
    effects: effects.map((effect) => {
      const { nodeId, status, method } = effect;
      const why = whyItStays(effect, kept.has(nodeId));
      const sequel = isRepeatable(method) ? 'It would run again.' : 'It would take effect a second time.';
      const summary = why
        ? `${named(nodeId)} cannot be undone, as ${why}. ${sequel}`
        : `${named(nodeId)} can be undone.`;
      return { nodeId, status, undoable: !why, summary };
    }),
  };
}
