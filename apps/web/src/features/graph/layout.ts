import { Graph, layout } from '@dagrejs/dagre';
import type { Vertex } from './waves.ts';

export interface Size {
  width: number;
  height: number;
}

interface Point {
  x: number;
  y: number;
}

export interface Layout extends Size {
  /** The top left corner of each box. */
  places: Map<string, Point>;
  edges: { from: string; to: string; path: string }[];
  /** How many implied edges were left out. */
  omitted: number;
}

/** Past this, edges that a longer path implies only make a tangle. */
const MOST_EDGES = 24;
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

/** Top to bottom. Every need must be one of the boxes. */
export function layOut(all: readonly Vertex[], box: Size, gap: Size): Layout {
  const edgeCount = all.flatMap(({ needs }) => needs).length;
  const boxes = edgeCount > MOST_EDGES ? withoutShortcuts(all) : all;
  // Dagre keeps its nodes in plain objects, so it gets numbers rather than ids such as `constructor`.
  const keys = new Map(boxes.map(({ id }, index) => [id, `n${index}`]));
  const keyOf = (id: string): string => keys.get(id) ?? '';
  const links = boxes.flatMap(({ id, needs }) => needs.map((need) => ({ from: need, to: id })));
  const graph = new Graph().setGraph({ nodesep: gap.width, ranksep: gap.height, edgesep: 12 });
  for (const { id } of boxes) graph.setNode(keyOf(id), { ...box });
  for (const { from, to } of links) graph.setEdge(keyOf(from), keyOf(to), {});
  layout(graph);

  const centre = (id: string): Point => graph.node(keyOf(id));
  const half = box.height / 2;
  const route = (from: string, to: string): Point[] => {
    // Dagre gives a point at each row that the edge passes, and one in each gap between rows.
    const passed = (graph.edge(keyOf(from), keyOf(to)).points as Point[]).slice(1, -1).filter((_, index) => index % 2);
    return [
      { x: centre(from).x, y: centre(from).y + half },
      ...passed.flatMap(({ x, y }) => [
        { x, y: y - half },
        { x, y: y + half },
      ]),
      { x: centre(to).x, y: centre(to).y - half - ARROW_ROOM },
    ];
  };
  return {
    width: Math.max(graph.graph().width, 0),
    height: Math.max(graph.graph().height, 0),
    omitted: edgeCount - links.length,
    places: new Map(boxes.map(({ id }) => [id, { x: centre(id).x - box.width / 2, y: centre(id).y - half }])),
    edges: links.map(({ from, to }) => ({ from, to, path: curveThrough(route(from, to)) })),
  };
}
