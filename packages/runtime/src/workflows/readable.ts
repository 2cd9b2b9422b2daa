import type { NodeFile } from './workflow-file.ts';

/** What a template may read from its place in the file. Where `needs` or `with` is absent, any key of it may be read. */
export interface Readable {
  names: string[];
  /** The graph that it is in, and then those around. A node that could not be parsed has only its id here. */
  graphs: ReadonlyMap<string, NodeFile | undefined>[];
  /** The needs of its node, and then those of the nodes around. */
  needs?: ReadonlyMap<string, NodeFile | undefined>[];
  with?: ReadonlySet<string>;
}

const OF_THE_RUN = ['runId', 'input', 'needs', 'vars', 'secrets'];

export const IN_A_FILE: Readable = { names: OF_THE_RUN, graphs: [], needs: [] };

/** A skill may be used by any node. */
export const IN_A_SKILL: Readable = { names: [...OF_THE_RUN, 'item', 'index', 'round', 'previous'], graphs: [] };

export function withNames(readable: Readable, ...names: string[]): Readable {
  return { ...readable, names: [...new Set([...readable.names, ...names])] };
}

export function withNeeds(readable: Readable, ids: string[]): Readable {
  const own = new Map(ids.map((id) => [id, readable.graphs[0]?.get(id)]));
  return { ...readable, needs: [own, ...(readable.needs ?? [])] };
}

export function withinLoops(outside: Readable, { each, repeat }: NodeFile): Readable {
  return withNames(outside, ...(each === undefined ? [] : ['item', 'index']), ...(repeat ? ['round', 'previous'] : []));
}
