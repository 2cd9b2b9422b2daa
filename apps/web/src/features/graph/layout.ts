import { Graph, layout } from '@dagrejs/dagre';
import { groupBy, sum } from '../../lib/collections.ts';
import type { Vertex } from './waves.ts';

export interface Size {
  width: number;
  height: number;
}

interface Point {
  x: number;
  y: number;
}

/** A box's top left corner, and its size. */
export type Rectangle = Point & Size;

export interface Layout extends Size {
  places: Map<string, Rectangle>;
  edges: { from: string; to: string; path: string }[];
  /** How many implied edges were left out. */
  omitted: number;
}

/** Past this, edges that a longer path implies only make a tangle. */
const MOST_EDGES = 24;
/** How much wider than its widest row a layout may be. */
const MOST_DRIFT = 1.25;
const ARROW_ROOM = 7;

/** Leaves and enters each point straight down. */
function curveThrough(points: Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const last = points[index - 1];
      return last ? `C${last.x},${(last.y + y) / 2} ${x},${(last.y + y) / 2} ${x},${y}` : `M${x},${y}`;
    })
    .join('');
}

/** Drops each edge that a longer path already implies. */
export function withoutShortcuts(boxes: readonly Vertex[]): Vertex[] {
  const needsOf = new Map(boxes.map(({ id, needs }) => [id, needs]));
  return boxes.map(({ id, needs }) => {
    const implied = new Set(needs.flatMap((need) => needsOf.get(need) ?? []));
    for (const ancestor of implied) for (const need of needsOf.get(ancestor) ?? []) implied.add(need);
    return { id, needs: needs.filter((need) => !implied.has(need)) };
  });
}

/** A box, or an edge that passes its row. `x` and `y` are its centre. */
type Spot = Point & Size;

/** Where rows are densely linked, dagre lets each drift sideways from the last. This keeps its order, and centres them. */
function centreRows(rows: Spot[][], gap: number, width: number): number {
  const widthOf = (row: Spot[]): number => sum(row, (spot) => spot.width + gap) - gap;
  const widest = Math.max(0, ...rows.map(widthOf));
  if (width <= widest * MOST_DRIFT) return width;
  for (const row of rows) {
    let left = (widest - widthOf(row)) / 2;
    for (const spot of row.sort((a, b) => a.x - b.x)) {
      spot.x = left + spot.width / 2;
      left += spot.width + gap;
    }
  }
  return widest;
}

/**
 * Top to bottom. Every need must be one of the boxes. A box may have a size of its own, such as that of a layout
 * which it holds.
 */
export function layOut(all: readonly (Vertex & Partial<Size>)[], box: Size, gap: Size): Layout {
  const edgeCount = all.flatMap(({ needs }) => needs).length;
  const boxes = edgeCount > MOST_EDGES ? withoutShortcuts(all) : all;
  // Dagre keeps its nodes in plain objects, so it gets numbers rather than ids such as `constructor`.
  const keys = new Map(boxes.map(({ id }, index) => [id, `n${index}`]));
  const keyOf = (id: string): string => keys.get(id) ?? '';
  const graph = new Graph().setGraph({ nodesep: gap.width, ranksep: gap.height, edgesep: 12 });
  for (const { id, width = box.width, height = box.height } of all) graph.setNode(keyOf(id), { width, height });
  const pairs = boxes.flatMap(({ id, needs }) => needs.map((need) => ({ from: need, to: id })));
  for (const { from, to } of pairs) graph.setEdge(keyOf(from), keyOf(to), {});
  layout(graph);

  const spotOf = (id: string): Spot => graph.node(keyOf(id));
  const links = pairs.map(({ from, to }) => {
    // Dagre gives a point at each row that the edge passes, and one in each gap between rows.
    const points = (graph.edge(keyOf(from), keyOf(to)).points as Point[]).slice(1, -1).filter((_, index) => index % 2);
    return { from, to, passed: points.map((point): Spot => ({ ...point, width: 0, height: 0 })) };
  });
  const rows = groupBy([...boxes.map(({ id }) => spotOf(id)), ...links.flatMap(({ passed }) => passed)], ({ y }) => y);
  const width = centreRows([...rows.values()], gap.width, Math.max(graph.graph().width, 0));
  const halfRow = new Map([...rows].map(([y, row]) => [y, Math.max(...row.map(({ height }) => height)) / 2]));
  // An edge goes straight past a taller box in its own row, and turns only between rows.
  const rowEdge = ({ y }: Spot, side: number): number => y + side * (halfRow.get(y) ?? 0);
  const route = (from: Spot, passed: Spot[], to: Spot): Point[] => [
    { x: from.x, y: from.y + from.height / 2 },
    ...(rowEdge(from, 1) > from.y + from.height / 2 ? [{ x: from.x, y: rowEdge(from, 1) }] : []),
    ...passed.flatMap(({ x, y }) => [-1, 1].map((side) => ({ x, y: y + side * (halfRow.get(y) ?? 0) }))),
    ...(rowEdge(to, -1) < to.y - to.height / 2 ? [{ x: to.x, y: rowEdge(to, -1) - ARROW_ROOM }] : []),
    { x: to.x, y: to.y - to.height / 2 - ARROW_ROOM },
  ];
  const placeOf = ({ x, y, width, height }: Spot): Rectangle => ({
    x: x - width / 2,
    y: y - height / 2,
    width,
    height,
  });
  return {
    width,
    height: Math.max(graph.graph().height, 0),
    omitted: edgeCount - links.length,
    places: new Map(boxes.map(({ id }) => [id, placeOf(spotOf(id))])),
    edges: links.map(({ from, to, passed }) => ({
      from,
      to,
      path: curveThrough(route(spotOf(from), passed, spotOf(to))),
    })),
  };
}
