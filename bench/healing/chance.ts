import { hash } from 'node:crypto';

/** From 0 up to 1, fixed by its arguments, so that a draw does not depend on the order of calls. */
export function chance(...parts: unknown[]): number {
  return Number.parseInt(hash('sha256', JSON.stringify(parts)).slice(0, 8), 16) / 2 ** 32;
}

export function shuffled<Item extends { id: string }>(items: Item[], seed: string): Item[] {
  const draws = items.map((item) => ({ item, draw: chance(seed, item.id) }));
  return draws.sort((a, b) => a.draw - b.draw).map(({ item }) => item);
}
