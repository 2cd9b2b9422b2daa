import type { NodeSpec } from './workflow.ts';

type Vertex = Pick<NodeSpec, 'id' | 'needs'>;

/** Every id that can be reached from the starts, themselves included, nearest first. It goes only as far as it is read. */
export function* reach(starts: Iterable<string>, next: (id: string) => Iterable<string>): Generator<string> {
  const seen = new Set(starts);
  for (const id of seen) {
    yield id;
    for (const neighbour of next(id)) seen.add(neighbour);
  }
}

export function reaches(from: string, to: string, next: (id: string) => Iterable<string>): boolean {
  for (const id of reach([from], next)) if (id === to) return true;
  return false;
}

/** Each node after all that it needs. Those on or behind a cycle are left out, and needs outside the list are ignored. */
export function inOrder<T extends Vertex>(nodes: T[]): T[] {
  const entries = new Map(nodes.map((node) => [node.id, { node, unmet: 0, consumers: [] as string[] }]));
  for (const entry of entries.values()) {
    for (const need of entry.node.needs) if (entries.get(need)?.consumers.push(entry.node.id)) entry.unmet += 1;
  }
  const ordered = [...entries.values()].filter(({ unmet }) => unmet === 0);
  for (const { consumers } of ordered) {
    for (const id of consumers) {
      const consumer = entries.get(id);
      if (consumer && --consumer.unmet === 0) ordered.push(consumer);
    }
  }
  return ordered.map(({ node }) => node);
}

/** A cycle, in which each id needs the next and the last is the first again. */
export function findCycle(nodes: Vertex[]): string[] | undefined {
  const stuck = new Map(nodes.map((node) => [node.id, node]));
  for (const { id } of inOrder(nodes)) stuck.delete(id);
  // Every stuck node needs a stuck node, so following those needs must come round.
  const path = new Set<string>();
  let [id] = stuck.keys();
  while (id !== undefined && !path.has(id)) {
    path.add(id);
    id = stuck.get(id)?.needs.find((need) => stuck.has(need));
  }
  if (id === undefined) return undefined;
  const ids = [...path];
  return [...ids.slice(ids.indexOf(id)), id];
}
