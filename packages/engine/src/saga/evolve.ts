import type { Failure } from '../diagnosis/failure.ts';
import { isUndoable, leavesEffect } from '../graph/method.ts';
import type { Json } from '../json.ts';
import type { EffectRef, Evolvers, SagaEvents } from '../run/events.ts';
import { jobOf, keyOf } from '../run/job.ts';
import { changeNode } from '../run/run-index.ts';
import type { NodeState, RunState } from '../run/state.ts';
import { byOrder, type Effect, standing } from './effect.ts';

/** Registers the side effect, and what its undo needs, before the action runs. */
export function registerEffect(state: RunState, node: NodeState): void {
  const { id, method } = node.spec;
  if (!leavesEffect(method)) return;
  const job = isUndoable(method) ? jobOf(state, node) : undefined;
  const effect: Effect = { nodeId: id, key: keyOf(node), method, status: 'RUNNING', order: 0, job };
  node.effects = [...(node.effects ?? []), effect];
}

/** Records what became of the running effect. Tries under one key are one effect. */
export function settleEffect(state: RunState, node: NodeState, result: { output?: Json; failure?: Failure }): void {
  const effect = node.effects?.at(-1);
  if (effect?.status !== 'RUNNING') return;
  const earlier = node.effects?.find((other) => other !== effect && other.key === effect.key);
  const happened = result.output !== undefined || (result.failure !== undefined && !result.failure.didNothing);
  if (happened) {
    effect.status = result.output !== undefined || earlier?.status === 'DONE' ? 'DONE' : 'UNKNOWN';
    effect.order = ++state.head.effectCount;
    if (effect.job) effect.output = result.output === undefined ? earlier?.output : result.output;
  }
  const gone = happened ? earlier : effect;
  node.effects = node.effects?.filter((other) => other !== gone);
  if (effect.doomed) state.index.doomed = state.index.doomed.filter((other) => other !== gone).sort(byOrder);
}

function changeEffects(state: RunState, ref: EffectRef, change: (effect: Effect, node: NodeState) => void): void {
  changeNode(state, ref.nodeId, (node) => {
    for (const effect of standing(node)) if (effect.key === ref.key) change(effect, node);
  });
}

function spare({ index }: RunState, effect: Effect): void {
  effect.doomed = undefined;
  index.doomed.splice(index.doomed.lastIndexOf(effect), 1);
}

export const SAGA_EVOLVERS: Evolvers<SagaEvents> = {
  UndosOrdered(state, { effects, final }) {
    for (const ref of effects) {
      changeEffects(state, ref, (effect) => {
        if (!effect.doomed) state.index.doomed.push(effect);
        effect.doomed = true;
      });
    }
    state.index.doomed.sort(byOrder);
    if (final) state.head.undosOrdered = true;
  },

  EffectsWaived(state, { effects }) {
    for (const ref of effects) changeEffects(state, ref, (effect) => Object.assign(effect, { waived: true }));
  },

  UndoFailed: (state, { stuck, ...ref }) =>
    changeEffects(state, ref, (effect) => {
      effect.undoFailures = (effect.undoFailures ?? 0) + 1;
      if (!stuck) return;
      effect.status = 'STUCK';
      spare(state, effect);
    }),

  UndoFinished: (state, ref) =>
    changeEffects(state, ref, (effect, node) => {
      spare(state, effect);
      Object.assign(effect, { status: 'UNDONE', job: undefined, output: undefined });
      if (keyOf(node) === effect.key) node.generation += 1;
      if (state.head.ending) node.status = 'COMPENSATED';
    }),
};
