// Reading a run's graph.

import { toolSpecOf } from '../model/agent.ts';
import { ReweaveError } from '../model/errors.ts';
import { localNameOf, ownerIdOf } from '../model/ids.ts';
import { callsModels } from '../model/method.ts';
import type { NodeSpec, Workflow } from '../model/workflow.ts';
import { precedentsOf } from './conversation.ts';
import { type Instance, specOf } from './instance.ts';
import type { Definition } from './run-index.ts';
import type { RunState } from './state.ts';

export function nodeOf(state: RunState, id: string): Instance {
  const node = state.nodes.get(id);
  if (!node) throw new ReweaveError('NOT_FOUND', `Run ${state.head.id} has no node \`${id}\`.`);
  return node;
}

export function consumersOf(state: RunState, id: string): Iterable<string> {
  return state.index.consumers.get(id) ?? [];
}

export function needsOf(state: RunState, id: string): string[] {
  return state.nodes.get(id)?.spec.needs ?? [];
}

export function isDone(node: Instance | undefined): boolean {
  return !node?.removed && (node?.phase.type === 'Done' || node?.phase.type === 'Skipped');
}

export function parentOf(state: RunState, { parent }: Instance): Instance | undefined {
  return parent === undefined ? undefined : nodeOf(state, parent);
}

/** The instance, or for a helper its owner, and then each that it runs in, outwards. */
export function* lineOf(state: RunState, id: string): Generator<Instance> {
  for (let node: Instance | undefined = nodeOf(state, ownerIdOf(id)); node; node = parentOf(state, node)) yield node;
}

/** Dormant ones and helpers too. */
export function childrenOf(state: RunState, { spec }: Instance): Instance[] {
  return [...(state.index.children.get(spec.id)?.ids ?? [])].map((id) => nodeOf(state, id));
}

/** Those that it no longer has, less helpers, in the order in which they came into the run. */
export function formerChildrenOf(state: RunState, { spec }: Instance): Instance[] {
  return [...(state.index.children.get(spec.id)?.removed ?? [])]
    .map((id) => nodeOf(state, id))
    .filter(({ origin }) => origin !== 'repair')
    .sort((a, b) => a.position - b.position);
}

export function descendantsOf(state: RunState, node: Instance): Instance[] {
  return childrenOf(state, node).flatMap((child) => [child, ...descendantsOf(state, child)]);
}

/** What its context is made from: its own needs, those of the nodes that it runs in, and the round or turn before. */
export function sourcesOf(state: RunState, id: string): string[] {
  const inherited = [...lineOf(state, id)].flatMap(({ spec, origin, parent, scope: { round = 0 } = {} }) => [
    ...(spec.id === ownerIdOf(id) ? [] : spec.needs),
    ...(origin === 'round' && round > 1 ? [`${parent}[${round - 1}]`] : []),
  ]);
  return [...needsOf(state, id), ...inherited, ...[...lineOf(state, id)].flatMap((node) => precedentsOf(state, node))];
}

/** What must be done before it can be: what its context is made from, and what runs inside it. */
export function prerequisitesOf(state: RunState, id: string): string[] {
  return state.nodes.has(id) ? [...sourcesOf(state, id), ...(state.index.children.get(id)?.ids ?? [])] : [];
}

export function definitionOf({ index }: RunState, id: string): Definition {
  return index.definitions.get(ownerIdOf(id)) as Definition;
}

/** The spec that the instance would have if no repair had changed it. */
export function specAsWritten(state: RunState, { spec: { id }, origin, parent }: Instance): NodeSpec {
  return specOf(definitionOf(state, id).written, id, origin === 'child' ? `${parent}/` : '');
}

/** The file that the instance is written in. */
export function fileOf(state: RunState, id: string): Workflow {
  const { file } = definitionOf(state, id);
  return (file !== undefined && state.workflow.files?.[file]) || state.workflow;
}

/** The nodes as written that run inside an instance, and the file that they are written in. */
export function innerOf(state: RunState, id: string): { nodes: NodeSpec[]; file?: string } {
  const { written, file } = definitionOf(state, id);
  const { action } = written.method;
  if (action.type !== 'workflow') return { nodes: written.inner ?? [], file };
  return { nodes: state.workflow.files?.[action.name]?.nodes ?? [], file: action.name };
}

const byName = new WeakMap<NodeSpec[], Map<string, NodeSpec>>();

/** A run whose stored definition is lost still has its instances' own specs. */
export function findDefinition(state: RunState, { spec, origin, parent, place }: Instance): Definition {
  if (parent === undefined) return { written: state.index.authored.get(spec.id) ?? spec, depth: 0 };
  if (place) {
    const agent = definitionOf(state, parent);
    const { skills } = fileOf(state, parent);
    const written = place.call ? toolSpecOf(skills, place.call.tool) : { ...spec, id: agent.written.id };
    return { written, file: agent.file, depth: agent.depth + 1 };
  }
  const { nodes, file } = innerOf(state, parent);
  if (!byName.has(nodes)) byName.set(nodes, new Map(nodes.map((node) => [node.id, node])));
  const written = origin === 'child' ? byName.get(nodes)?.get(localNameOf(spec.id)) : nodes[0];
  return { written: written ?? spec, file, depth: definitionOf(state, parent).depth + 1 };
}

/** The instance that this one means by a name: itself, one beside it, or one beside a node that it runs in, within its file. */
export function resolveName(state: RunState, from: string, name: string): string | undefined {
  const { written, file } = definitionOf(state, from);
  if (name === written.id || name === ownerIdOf(from)) return ownerIdOf(from);
  for (const { spec, origin, parent } of lineOf(state, from)) {
    if (definitionOf(state, spec.id).file !== file) break;
    const prefix = origin === 'child' ? `${parent}/` : '';
    const id = origin === 'child' && !name.startsWith(prefix) ? prefix + name : name;
    const found = state.nodes.get(id);
    if (found && !found.removed && found.parent === parent) return id;
  }
  return undefined;
}

/** The instance that a failure of this one names, if it can see one by that name. */
export function nodeNamed(state: RunState, { spec }: Instance, name: string | undefined): Instance | undefined {
  return name === undefined ? undefined : state.nodes.get(resolveName(state, spec.id, name) ?? '');
}

export function spendsMoney(spec: NodeSpec): boolean {
  return !spec.dropped && (callsModels(spec.method.action) || callsModels(spec.check));
}

/** Less than a quarter of the node that was split. */
export function isSmallPart({ role }: NodeSpec): boolean {
  return role?.type === 'part' && role.cuts.length > 2;
}

export function waveOf(state: RunState, { spec, parent }: Instance): number {
  const first = parent === undefined ? 0 : nodeOf(state, parent).wave;
  return spec.needs.reduce((wave, need) => Math.max(wave, (state.nodes.get(need)?.wave ?? -1) + 1), first);
}
