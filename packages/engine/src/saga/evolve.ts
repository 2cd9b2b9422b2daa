import type { EffectRef, Evolvers } from '../core/events.ts';
import { ofInstance } from '../core/evolve-instances.ts';
import { nodeOf } from '../core/graph.ts';
import type { Instance } from '../core/instance.ts';
import { jobOf, keyOf } from '../core/job.ts';
import { changeNode } from '../core/run-index.ts';
import type { RunState } from '../core/state.ts';
import type { Failure } from '../model/failure.ts';
import type { Json } from '../model/json.ts';
import { isUndoable, leavesEffect } from '../model/method.ts';
import { byOrder, type Effect, standingEffects } from '../model/records/effect.ts';

/** Records what became of the running effect. Tries under one key are one effect. */
function settleEffect(state: RunState, node: Instance, result: { output?: Json; failure?: Failure }): void {
  const effect = node.effects?.at(-1);
  if (effect?.status !== 'RUNNING') return;
  const earlier = node.effects?.find((other) => other !== effect && other.key === effect.key);
  const happened = result.output !== undefined || (result.failure !== undefined && !result.failure.didNothing);
  if (happened) {
    effect.status = result.output !== undefined || earlier?.status === 'DONE' ? 'DONE' : 'UNKNOWN';
    if (earlier?.assumed) effect.assumed = true;
    effect.order = ++state.head.effectCount;
    if (effect.job) effect.output = result.output === undefined ? earlier?.output : result.output;
  }
  const gone = happened ? earlier : effect;
  node.effects = node.effects?.filter((other) => other !== gone);
  if (effect.doomed) state.index.doomed = state.index.doomed.filter((other) => other !== gone).sort(byOrder);
}

function changeEffects(state: RunState, ref: EffectRef, change: (effect: Effect, node: Instance) => void): void {
  changeNode(state, ref.nodeId, (node) => {
    for (const effect of standingEffects(node)) if (effect.key === ref.key) change(effect, node);
  });
}

function dequeueUndo({ index }: RunState, effect: Effect): void {
  effect.doomed = undefined;
  index.doomed.splice(index.doomed.lastIndexOf(effect), 1);
}

/** While interrupted work is still out, only its own answer says what became of its effect. */
const settle = ofInstance<{ nodeId: string; output?: Json; failure?: Failure }>((node, result, _, state) => {
  if (!node.unwanted) settleEffect(state, node, result);
});

const ifEffects: typeof settle = (state, data, at) => {
  if (nodeOf(state, data.nodeId).effects) settle(state, data, at);
};

export const SAGA_EVOLVERS: Evolvers = {
  /** The side effect is registered, with what its undo needs, before the action runs. */
  NodeStarted(state, { nodeId, hasEffect }) {
    if (!hasEffect) return;
    changeNode(state, nodeId, (node) => {
      const { method } = node.spec;
      const job = isUndoable(method) ? jobOf(state, node) : undefined;
      node.effects = [...(node.effects ?? []), { nodeId, key: keyOf(node), method, status: 'RUNNING', order: 0, job }];
    });
  },

  MarkedRepeatable: ofInstance((node) => {
    const effect = node.effects?.at(-1);
    if (effect?.status !== 'RUNNING') return;
    effect.method = { ...effect.method, idempotent: true };
    if (!leavesEffect(effect.method)) node.effects = node.effects?.slice(0, -1);
  }),

  OutputProduced: ifEffects,
  NodeCompleted(state, data, at) {
    ifEffects(state, data, at);
    for (const effect of nodeOf(state, data.nodeId).effects ?? [])
      if (effect.status === 'UNKNOWN') effect.assumed = true;
  },
  NodeFailed: ifEffects,
  NodeHeld: ifEffects,
  WorkDiscarded: ofInstance((node, result, _, state) => settleEffect(state, node, result)),

  /** A person's permission to repeat an effect lapses if the work is not redone after all. */
  WorkCompared: ofInstance((node, { keeps }) => {
    for (const effect of keeps === 'output' ? standingEffects(node) : [])
      if (effect.key === keyOf(node)) effect.waived = undefined;
  }),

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
      dequeueUndo(state, effect);
    }),

  UndoFinished: (state, ref) =>
    changeEffects(state, ref, (effect, node) => {
      dequeueUndo(state, effect);
      Object.assign(effect, { status: 'UNDONE', job: undefined, output: undefined });
      if (keyOf(node) === effect.key) node.generation += 1;
      if (state.head.ending) node.compensated = true;
    }),
};
