import { groupBy } from '../../lib/collections.ts';

export interface Vertex {
  id: string;
  needs: readonly string[];
}

/** Each node's depth. Needs outside the list are ignored. It does not recurse, as a chain may be 50,000 long. */
export function wavesOf(nodes: readonly Vertex[]): Map<string, number> {
  const waves = new Map(nodes.map(({ id }) => [id, 0]));
  const edges = nodes.flatMap(({ id, needs }) => needs.filter((need) => waves.has(need)).map((need) => ({ need, id })));
  const consumers = groupBy(edges, (edge) => edge.need);
  const unmet = new Map([...groupBy(edges, (edge) => edge.id)].map(([id, list]) => [id, list.length]));
  const ready = nodes.map(({ id }) => id).filter((id) => !unmet.has(id));
  for (const done of ready) {
    for (const { id } of consumers.get(done) ?? []) {
      waves.set(id, Math.max(waves.get(id) ?? 0, (waves.get(done) ?? 0) + 1));
      unmet.set(id, (unmet.get(id) ?? 0) - 1);
      if (unmet.get(id) === 0) ready.push(id);
    }
  }
  return waves;
}
