/** The rows that were shown, where they were, each at its latest. New rows wait, and rows that have gone stay. */
export function holdOrder<T extends { id: string }>(
  shown: readonly T[],
  latest: readonly T[],
): { rows: T[]; waiting: number } {
  const fresh = new Map(latest.map((row) => [row.id, row]));
  const rows = shown.map((row) => fresh.get(row.id) ?? row);
  for (const row of shown) fresh.delete(row.id);
  return { rows, waiting: fresh.size };
}
