import { listNames } from '../../lib/format.ts';
import type { GraphNodeData } from './definition.ts';
import type { Vertex } from './waves.ts';

type DiffDefinition = GraphNodeData & { prompt?: string | null; restatement?: string | null };

export interface Diff {
  before: readonly DiffDefinition[];
  after: readonly DiffDefinition[];
}

export type DiffChange = 'added' | 'removed' | 'changed' | 'same';

export interface DiffNode extends Vertex {
  change: DiffChange;
  /** Absent for a neighbour that the diff only names. */
  definition?: DiffDefinition;
  /** The needs that the other side lacks. */
  ownNeeds: readonly string[];
}

function byId(nodes: readonly DiffDefinition[]): Map<string, DiffDefinition> {
  return new Map(nodes.map((node) => [node.id, node]));
}

/** One side of a diff as a graph of its own: its nodes, and the neighbours that either side names. */
export function sideOf(diff: Diff, side: keyof Diff): DiffNode[] {
  const others = byId(diff[side === 'before' ? 'after' : 'before']);
  const touched = [...diff.before, ...diff.after];
  const neighbours = new Set(touched.flatMap(({ needs }) => needs));
  for (const { id } of touched) neighbours.delete(id);
  const changeOf = (node: DiffDefinition, other?: DiffDefinition): DiffChange => {
    if (!other) return side === 'before' ? 'removed' : 'added';
    return side === 'after' && differences(other, node).length > 0 ? 'changed' : 'same';
  };
  const present = new Set([...neighbours, ...diff[side].map(({ id }) => id)]);
  return [
    ...[...neighbours].map((id) => ({ id, needs: [], ownNeeds: [], change: 'same' as const })),
    ...diff[side].map((definition) => {
      const other = others.get(definition.id);
      const needs = definition.needs.filter((need) => present.has(need));
      const shared = new Set(other?.needs);
      return {
        id: definition.id,
        needs,
        ownNeeds: needs.filter((need) => !shared.has(need)),
        change: changeOf(definition, other),
        definition,
      };
    }),
  ];
}

const list = (names: readonly string[]): string => listNames(names, 4);

/** How one node differs from what it was, as phrases that follow its name. */
function differences(was: DiffDefinition, now: DiffDefinition): string[] {
  const gained = now.needs.filter((need) => !was.needs.includes(need));
  const lost = was.needs.filter((need) => !now.needs.includes(need));
  const [oldModel, newModel] = [was.models[0], now.models[0]];
  const joins = now.action === 'join' && was.action !== 'join';
  return [
    gained.length > 0 && `now needs ${list(gained)}`,
    lost.length > 0 && `no longer needs ${list(lost)}`,
    joins && 'joins its parts',
    !joins && now.skill !== was.skill && (now.skill ? `uses the skill \`${now.skill}\`` : 'no longer uses a skill'),
    oldModel && newModel && oldModel !== newModel && `asks \`${newModel}\` instead of \`${oldModel}\``,
    !joins && now.prompt && (now.prompt !== was.prompt || now.restatement !== was.restatement) && 'has a new prompt',
    now.dropped !== was.dropped && (now.dropped ? 'is dropped, and its consumers get its default' : 'is restored'),
    !joins && now.skill === was.skill && now.action !== was.action && 'has another kind of action',
  ].filter((phrase) => typeof phrase === 'string');
}

/** The diff in sentences. Empty if the graph stayed as it was. */
export function describeDiff({ before, after }: Diff): string[] {
  const [old, fresh] = [byId(before), byId(after)];
  const added = after.filter(({ id }) => !old.has(id)).map(({ id }) => id);
  const removed = before.filter(({ id }) => !fresh.has(id)).map(({ id }) => id);
  const changed = after.flatMap((node) => {
    const phrases = differences(old.get(node.id) ?? node, node);
    return phrases.length > 0 ? [`\`${node.id}\` ${new Intl.ListFormat('en').format(phrases)}.`] : [];
  });
  return [
    ...(added.length > 0 ? [`Adds ${list(added)}.`] : []),
    ...(removed.length > 0 ? [`Removes ${list(removed)}.`] : []),
    ...changed,
  ];
}
