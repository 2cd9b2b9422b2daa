import { groupBy } from '../../lib/collections.ts';
import { type Vertex, wavesOf } from './waves.ts';

/** One node, or a fold of several. Its needs are other boxes. */
export interface Box<T> extends Vertex {
  title: string;
  members: T[];
}

/** A small graph is worth seeing whole. In a large one, narrow rows keep the edges apart. */
const WIDEST_ROW = { small: 6, large: 3 };
const LARGEST_SMALL_GRAPH = 30;
const MOST_ROWS = 60;
/** How many nodes of a folded row are drawn by themselves because something happened to them. */
const MOST_STANDING_OUT = 3;

/** What numbered siblings share: `fetch` for `fetch_12`, and `mAdd` for `mAdd_ID0007`. */
export function stemOf(id: string): string {
  return id.replace(/[_.:-]*(ID)?\d.*$/, '') || id;
}

function split<T extends Vertex>(row: T[], widest: number, standsOut: (node: T) => boolean): T[][] {
  const apart = row.filter(standsOut).slice(0, MOST_STANDING_OUT);
  const rest = row.filter((node) => !apart.includes(node));
  const families = [...groupBy(rest, ({ id }) => stemOf(id)).values()];
  return [...apart.map((node) => [node]), ...(families.length <= widest ? families : [rest])];
}

function name(members: Vertex[], waves: Map<string, number>): { id: string; title: string } {
  const first = members[0]?.id ?? '';
  if (members.length === 1) return { id: first, title: first };
  const stem = stemOf(first);
  const span = new Set(members.map(({ id }) => waves.get(id)));
  // No node's id holds a space.
  return {
    id: `fold ${first}`,
    title: members.every(({ id }) => stemOf(id) === stem)
      ? `${stem}…`
      : span.size > 1
        ? `${span.size} waves`
        : `Wave ${waves.get(first)}`,
  };
}

/** Makes any graph small enough to read: a wide wave folds by name, and a long chain into bands of waves. */
export function fold<T extends Vertex>(nodes: readonly T[], standsOut: (node: T) => boolean = () => false): Box<T>[] {
  const waves = wavesOf(nodes);
  const widest = nodes.length > LARGEST_SMALL_GRAPH ? WIDEST_ROW.large : WIDEST_ROW.small;
  const depth = new Set(waves.values()).size;
  const wavesPerRow = depth > MOST_ROWS ? Math.ceil(depth / (MOST_ROWS / 4)) : 1;
  const rows = groupBy(nodes, ({ id }) => Math.floor((waves.get(id) ?? 0) / wavesPerRow));
  const boxes = [...rows.values()]
    .flatMap((row) =>
      row.length > widest || wavesPerRow > 1 ? split(row, widest, standsOut) : row.map((node) => [node]),
    )
    .map((members) => ({ ...name(members, waves), members }));
  const boxOf = new Map(boxes.flatMap((box) => box.members.map(({ id }) => [id, box.id])));
  return boxes.map((box) => {
    const needs = new Set(box.members.flatMap((member) => member.needs.map((need) => boxOf.get(need) ?? box.id)));
    needs.delete(box.id);
    return { ...box, needs: [...needs] };
  });
}
