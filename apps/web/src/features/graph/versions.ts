import type { GraphNodeData } from './definition.ts';
import type { Diff } from './diff.ts';

export interface VersionChange {
  graphVersion: number;
  diff: Diff;
}

/** The graph as it was at a version: the current one, with the later mutations undone from the newest back. */
export function graphAt(
  current: readonly GraphNodeData[],
  mutations: readonly VersionChange[],
  version: number,
): GraphNodeData[] {
  const nodes = new Map(current.map((node) => [node.id, node]));
  // A retry or a failover is logged with a diff too, but leaves the graph and its version as they were.
  const changes = mutations.filter(
    ({ graphVersion }, index) => graphVersion > Math.max(version, mutations[index - 1]?.graphVersion ?? 0),
  );
  for (const { diff } of changes.reverse()) {
    const kept = new Set(diff.before.map(({ id }) => id));
    for (const { id } of diff.after) if (!kept.has(id)) nodes.delete(id);
    for (const node of diff.before) nodes.set(node.id, node);
  }
  return [...nodes.values()];
}

/** The mutation that made a version. Retries that follow it leave the graph, and so the version, as they found it. */
export function makerOf<T extends VersionChange>(mutations: readonly T[], version: number): T | undefined {
  return version > 0 ? mutations.find(({ graphVersion }) => graphVersion === version) : undefined;
}
