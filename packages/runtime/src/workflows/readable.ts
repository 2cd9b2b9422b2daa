import type { Json } from '@reweave/engine';
import { readsOf } from '../templates/reads.ts';
import { fieldOf, itemShapeOf, listShapeOf, type Shape, shapeOf } from './shapes.ts';
import type { NodeFile } from './workflow-file.ts';

/** What a template may read from its place in the file. Where `needs` or `with` is absent, any key of it may be read. */
export interface Readable {
  names: string[];
  /** The graph that it is in, and then those around. A node that could not be parsed has only its id here. */
  graphs: ReadonlyMap<string, NodeFile | undefined>[];
  /** The needs of its node, and then those of the nodes around. */
  needs?: ReadonlyMap<string, NodeFile | undefined>[];
  with?: ReadonlySet<string>;
  /** What schemas tell of the names. */
  shapes: Record<string, Shape | undefined>;
}

const NUMBER = shapeOf({ type: 'integer' });
const OF_THE_RUN = ['runId', 'input', 'needs', 'vars', 'secrets'];

export function inFile(input: Json | undefined): Readable {
  return { names: OF_THE_RUN, graphs: [], needs: [], shapes: { input: shapeOf(input) } };
}

/** A skill may be used by any node. */
export function inSkill({ names, shapes }: Readable): Readable {
  return { names: [...names, 'item', 'index', 'round', 'previous'], graphs: [], shapes };
}

export function withNames(readable: Readable, ...names: string[]): Readable {
  return { ...readable, names: [...new Set([...readable.names, ...names])] };
}

export function readableWithNeeds(readable: Readable, ids: string[]): Readable {
  const own = new Map(ids.map((id) => [id, readable.graphs[0]?.get(id)]));
  return { ...readable, needs: [own, ...(readable.needs ?? [])] };
}

export function withinLoops(outside: Readable, written: NodeFile): Readable {
  const { each, repeat } = written;
  const list = typeof each === 'string' ? shapeGivenBy(each, outside) : undefined;
  const added = {
    ...(each !== undefined && { item: itemShapeOf(list), index: NUMBER }),
    ...(repeat && { round: NUMBER, previous: shapeOfOne(written) }),
  };
  return withNames({ ...outside, shapes: { ...outside.shapes, ...added } }, ...Object.keys(added));
}

/** For the node's templates that can read `output`. */
export function withOutput(readable: Readable, written: NodeFile): Readable {
  return { ...readable, shapes: { ...readable.shapes, output: shapeOfOne(written) } };
}

/** Of one item or round. A default need not fit the schema. */
function shapeOfOne(node: NodeFile): Shape | undefined {
  return (node.default ?? null) === null ? shapeOf(node.schema) : undefined;
}

function shapeOfNode(node: NodeFile | undefined): Shape | undefined {
  if (!node || (node.default ?? null) !== null) return undefined;
  const rounds = node.repeat?.collect ? listShapeOf(shapeOfOne(node)) : shapeOfOne(node);
  return node.each === undefined ? rounds : listShapeOf(rounds);
}

/** The shape of the value at each step of a path: of `needs`, of `needs.a`, and so on. */
export function shapesAlong([name = '', ...keys]: string[], { shapes, needs }: Readable): (Shape | undefined)[] {
  const along = [Object.hasOwn(shapes, name) ? shapes[name] : undefined];
  for (const [place, key] of keys.entries()) {
    const isNeed = name === 'needs' && place === 0;
    along.push(isNeed ? shapeOfNode(needs?.find((own) => own.has(key))?.get(key)) : fieldOf(along.at(-1), key));
  }
  return along;
}

/** Of a template that is one path with no filter. */
export function shapeGivenBy(template: string, readable: Readable): Shape | undefined {
  const [read, other] = /^\{\{\s*[^\s|{}]+\s*\}\}$/.test(template) ? readsOf(template) : [];
  return read && !other ? shapesAlong(read.path, readable).at(-1) : undefined;
}
