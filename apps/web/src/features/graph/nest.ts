// Graphs inside graphs: which boxes are drawn in which, and where.
import { groupBy } from '../../lib/collections.ts';
import { type DrawnNode, weightOf } from './drawn-node.ts';
import { type Box, fold } from './fold.ts';
import { type Layout, layOut, type Rectangle, type Size } from './layout.ts';
import type { Vertex } from './waves.ts';

export interface NestedBox extends Box<DrawnNode> {
  /** Its one node has others inside it. */
  opens: boolean;
  /** Their boxes, if it is open. */
  inner?: NestedBox[];
}

/** The node with this id, and then each that it is inside. */
export function pathTo(byId: Map<string, DrawnNode>, id = ''): DrawnNode[] {
  const node = byId.get(id);
  return node ? [node, ...pathTo(byId, node.parent)] : [];
}

interface View {
  isOpen(id: string): boolean;
  /** The nodes that stay out of the folds, whatever their weights. */
  pinned: ReadonlySet<string>;
  mostRows?: number;
}

/** Each graph folds by itself. A node weighs as much as the heaviest inside it, so that no fold hides a failure. */
export function nest(nodes: readonly DrawnNode[], { isOpen, pinned, mostRows }: View): NestedBox[] {
  const inside = groupBy(nodes, ({ parent }) => parent);
  const weigh = (node: DrawnNode): number =>
    (inside.get(node.id) ?? []).reduce((most, inner) => Math.max(most, weigh(inner)), weightOf(node));
  const isPinned = ({ id }: DrawnNode): boolean => pinned.has(id);
  const boxesIn = (parent?: string): NestedBox[] => {
    const graph = inside.get(parent) ?? [];
    let boxes = fold(graph, weigh, mostRows);
    if (boxes.some(({ members }) => members.length > 1 && members.some(isPinned)))
      boxes = fold(graph, (node) => (isPinned(node) ? Number.MAX_VALUE : weigh(node)), mostRows);
    return boxes.map((box) => {
      const opens = inside.has(box.id);
      return { ...box, opens, inner: opens && isOpen(box.id) ? boxesIn(box.id) : undefined };
    });
  };
  return boxesIn();
}

/** Each box, followed by those inside it. */
export function flatten(boxes: NestedBox[]): NestedBox[] {
  return boxes.flatMap((box) => [box, ...flatten(box.inner ?? [])]);
}

export interface BoxShape extends Vertex {
  width: number;
  inner?: BoxShape[];
}

export interface NestedLayout extends Layout {
  /** A path starts from the corner of its own graph. */
  edges: (Layout['edges'][number] & { x: number; y: number })[];
}

/** Around an inner graph. Above it, it leaves room for the badges of its first row. */
const PADDING = 20;

/** An open box keeps its usual height as a heading, above its inner graph. */
export function layOutNested(shapes: BoxShape[], box: Size, gap: Size): NestedLayout {
  const inners = new Map(
    shapes.flatMap(({ id, inner }) => (inner ? [[id, layOutNested(inner, box, gap)] as const] : [])),
  );
  const sized = shapes.map(({ id, needs, width }) => {
    const inner = inners.get(id);
    if (!inner) return { id, needs, width };
    const height = box.height + inner.height + 2 * PADDING;
    return { id, needs, width: Math.max(width, inner.width + 2 * PADDING), height };
  });
  const outer = layOut(sized, box, gap);
  const layout: NestedLayout = { ...outer, edges: outer.edges.map((edge) => ({ ...edge, x: 0, y: 0 })) };
  for (const [id, inner] of inners) {
    const frame = layout.places.get(id) as Rectangle;
    const move = <T extends { x: number; y: number }>(thing: T): T => ({
      ...thing,
      x: thing.x + frame.x + (frame.width - inner.width) / 2,
      y: thing.y + frame.y + box.height + PADDING,
    });
    for (const [innerId, place] of inner.places) layout.places.set(innerId, move(place));
    layout.edges.push(...inner.edges.map(move));
    layout.omitted += inner.omitted;
  }
  return layout;
}
