import type { Action } from '../model/action.ts';
import { toolSpecOf } from '../model/agent.ts';
import { isDeepEqual } from '../model/equal.ts';
import { isUndoable } from '../model/method.ts';
import { standingEffects } from '../model/records/effect.ts';
import { inOrder, reach } from '../model/traverse.ts';
import type { NodeSpec } from '../model/workflow.ts';
import type { Child, Evolvers } from './events.ts';
import { descendantsOf, fileOf, innerOf, needsOf, nodeOf, waveOf } from './graph.ts';
import { type Instance, type InstanceOrigin, newInstance, specOf } from './instance.ts';
import { moveTo } from './phase.ts';
import { addInstances, changeNode } from './run-index.ts';
import type { RunState } from './state.ts';

const ORIGIN_IN: Partial<Record<Action['type'], InstanceOrigin>> = { each: 'item', repeat: 'round' };

function originOf({ spec }: Instance, { place }: Child): InstanceOrigin {
  if (place) return place.call ? 'toolCall' : 'turn';
  return ORIGIN_IN[spec.method.action.type] ?? 'child';
}

/** A turn has its agent's deadline and tries, and a tool call is its tool. */
function specInAgent(state: RunState, { spec }: Instance, { id, place, action }: Child): NodeSpec {
  if (!action) return { ...toolSpecOf(fileOf(state, spec.id).skills, place?.call?.tool ?? ''), id };
  const { timeoutMs = spec.method.timeoutMs, tries } = spec;
  return { id, needs: [], method: { action }, timeoutMs, tries };
}

/** A drop was about the former item. So was a person's leave to go on over an effect that no undo will take back. */
function noteNewItem(state: RunState, item: Instance): void {
  const everInside = (id: string): string[] => {
    const { ids = [], removed = [] } = state.index.children.get(id) ?? {};
    return [...ids, ...removed];
  };
  const dropped = [item, ...descendantsOf(state, item)].flatMap(({ spec }) => (spec.dropped ? spec.id : []));
  for (const id of reach(dropped, everInside)) {
    changeNode(state, id, (node) => {
      if (node.spec.dropped) node.hasNewItem = true;
      for (const effect of standingEffects(node))
        if (!isUndoable(effect.method) || effect.status === 'STUCK') effect.waived = undefined;
    });
  }
}

/**
 * A dormant child goes on as its repairs left it, helpers and all. One that was removed begins anew, and so does a turn
 * or a tool call with no helpers, as it may now be another.
 */
function revive(state: RunState, { id, scope, place, displaces }: Child, spec: NodeSpec): void {
  const former = nodeOf(state, id);
  if (!isDeepEqual(former.scope?.item, scope?.item)) noteNewItem(state, former);
  const wake = (node: Instance): void => moveTo(node, { type: 'Blocked', resume: 'action' });
  changeNode(state, id, (node) => {
    if (node.removed) Object.assign(node, { spec, removed: undefined, climb: undefined } satisfies Partial<Instance>);
    if (place && node.spec.needs.length === 0) Object.assign(node, { spec, outdated: undefined });
    if (displaces) node.displaced = [...(node.displaced ?? []), displaces];
    node.scope = scope;
    node.place = place;
    wake(node);
  });
  const helpersOf = (owner: string): string[] =>
    needsOf(state, owner).filter((need) => nodeOf(state, need).origin === 'repair');
  for (const helper of reach(helpersOf(id), helpersOf)) changeNode(state, helper, wake);
}

export const CHILD_EVOLVERS: Evolvers = {
  ChildrenOpened(state, { nodeId, children, input, until }) {
    const parent = nodeOf(state, nodeId);
    const { nodes } = innerOf(state, nodeId);
    const priors = parent.prior?.children ?? [];
    const added: Instance[] = [];
    const known: [Child, NodeSpec][] = [];
    for (const [place, child] of children.entries()) {
      const origin = originOf(parent, child);
      const spec = child.place
        ? specInAgent(state, parent, child)
        : specOf(nodes[origin === 'child' ? place : 0] as NodeSpec, child.id, `${nodeId}/`);
      if (state.nodes.has(child.id)) known.push([child, spec]);
      else {
        const node = newInstance(spec, origin, state.nodes.size + added.length, nodeId);
        added.push(Object.assign(node, { scope: child.scope, place: child.place, prior: priors[child.prior ?? -1] }));
      }
    }
    addInstances(state, added);
    for (const { id } of inOrder(added.map(({ spec }) => spec))) {
      nodeOf(state, id).wave = waveOf(state, nodeOf(state, id));
      state.index.touched.nodes.add(id);
    }
    for (const [child, spec] of known) revive(state, child, spec);

    const taken = new Set(children.filter(({ sharesPrior }) => !sharesPrior).map(({ prior }) => prior));
    changeNode(state, nodeId, (node) => {
      moveTo(node, { type: 'Waiting', on: { type: 'children', until }, resume: 'action' });
      node.entered = true;
      if (input !== undefined) node.scope = { ...node.scope, input };
      if (node.prior) node.prior = { ...node.prior, children: priors.filter((_, place) => !taken.has(place)) };
    });
  },

  ChildrenRemoved(state, { ids }) {
    const gone = ids.map((id) => nodeOf(state, id)).flatMap((node) => [node, ...descendantsOf(state, node)]);
    for (const { spec } of gone) {
      changeNode(state, spec.id, (node) => {
        moveTo(node, { type: 'Blocked', resume: 'action', dormant: true });
        node.removed = true;
        node.generation += 1;
        node.output = node.bytes = node.eventIds = node.entered = node.grant = undefined;
        if (node.prior?.isOwn) node.compared = true;
      });
    }
  },
};
