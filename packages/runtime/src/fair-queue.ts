/** A queue in which groups take turns, so that a long line of one holds up no other. Each group's own are in order. */
export class FairQueue<T> {
  /** The group whose turn it is comes first. None is empty. */
  readonly #groups = new Map<string, Set<T>>();

  add(group: string, item: T): void {
    this.#groups.set(group, (this.#groups.get(group) ?? new Set<T>()).add(item));
  }

  /** Gives whether it was there. */
  delete(group: string, item: T): boolean {
    const items = this.#groups.get(group);
    const wasThere = items?.delete(item) ?? false;
    if (items?.size === 0) this.#groups.delete(group);
    return wasThere;
  }

  /** The group `owed` goes first, if any of its items wait. */
  shift(owed?: string): T | undefined {
    const [group = ''] = owed !== undefined && this.#groups.has(owed) ? [owed] : this.#groups.keys();
    const items = this.#groups.get(group);
    if (!items) return undefined;
    const [item] = items;
    items.delete(item as T);
    this.#groups.delete(group);
    if (items.size > 0) this.#groups.set(group, items);
    return item;
  }
}
