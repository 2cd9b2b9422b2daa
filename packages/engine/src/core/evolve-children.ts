import type { Action } from '../model/action.ts';
import { inOrder, reach } from '../model/traverse.ts';
import type { NodeSpec } from '../model/workflow.ts';
import type { Child, Evolvers } from './events.ts';
import { descendantsOf, innerOf, needsOf, nodeOf, waveOf } from './graph.ts';
import { type Instance, type InstanceOrigin, newInstance, specOf } from './instance.ts';
import { moveTo } from './phase.ts';
import { addInstances, changeNode } from './run-index.ts';
import type { RunState } from './state.ts';

const ORIGIN_IN: Partial<Record<Action['type'], InstanceOrigin>> = { each: 'item', repeat: 'round' };

/** A dormant child goes on as its repairs left it, helpers and all. One that was removed begins anew. */
function revive(state: RunState, { id, scope }: Child, spec: NodeSpec): void {
  const wake = (node: Instance): void => moveTo(node, { type: 'Blocked', resume: 'action' });
  changeNode(state, id, (node) => {
    if (node.removed) Object.assign(node, { spec, removed: undefined, climb: undefined } satisfies Partial<Instance>);
    node.scope = scope;
    wake(node);
  });
  const helpersOf = (owner: string): string[] =>
    needsOf(state, owner).filter((need) => nodeOf(state, need).origin === 'repair');
  for (const helper of reach(helpersOf(id), helpersOf)) changeNode(state, helper, wake);
}

export const CHILD_EVOLVERS: Evolvers = {
  ChildrenOpened(state, { nodeId, children, input, until }) {
    const parent = nodeOf(state, nodeId);
    const origin = ORIGIN_IN[parent.spec.method.action.type] ?? 'child';
    const { nodes } = innerOf(state, nodeId);
    const priors = parent.prior?.children ?? [];
    const added: Instance[] = [];
    const known: [Child, NodeSpec][] = [];
    for (const [place, child] of children.entries()) {
      const spec = specOf(nodes[origin === 'child' ? place : 0] as NodeSpec, child.id, `${nodeId}/`);
      if (state.nodes.has(child.id)) known.push([child, spec]);
      else {
        const node = newInstance(spec, origin, state.nodes.size + added.length, nodeId);
        added.push({ ...node, scope: child.scope, prior: priors[child.prior ?? -1] });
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
