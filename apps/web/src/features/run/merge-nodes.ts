/** A run's nodes, with those that have changed since laid over them in place. */
export function mergeNodes<T extends { id: string; removed: boolean }>(
  known: readonly T[],
  changed: readonly T[],
): T[] {
  const nodes = new Map([...known, ...changed].map((node) => [node.id, node]));
  return [...nodes.values()].filter(({ removed }) => !removed);
}
