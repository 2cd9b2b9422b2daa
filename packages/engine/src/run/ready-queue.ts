interface Lane {
  /** Last in, first out, and ahead of the rest. */
  urgent: string[];
  waiting: string[];
  /** How many of `waiting` have been taken. */
  taken: number;
}

/**
 * Node ids in lanes. All nodes of a lane wait for the same thing, such as money or a work tree, so the scheduler looks
 * at the first of each and never at the rest.
 */
export class ReadyQueue {
  readonly #lanes = new Map<string, Lane>();
  /** The lane that each id was last put in. A repair can move a node to another. */
  readonly #laneOf = new Map<string, string>();

  lanes(): Iterable<string> {
    return this.#lanes.keys();
  }

  add(name: string, id: string, urgent: boolean): void {
    if (this.#laneOf.get(id) === name) return;
    this.#laneOf.set(id, name);
    const lane = this.#lanes.get(name) ?? { urgent: [], waiting: [], taken: 0 };
    this.#lanes.set(name, lane);
    (urgent ? lane.urgent : lane.waiting).push(id);
  }

  first(name: string): string | undefined {
    const lane = this.#lanes.get(name);
    return lane?.urgent.at(-1) ?? lane?.waiting[lane.taken];
  }

  dropFirst(name: string): void {
    const lane = this.#lanes.get(name);
    const id = lane?.urgent.pop() ?? lane?.waiting[lane.taken++];
    if (id !== undefined && this.#laneOf.get(id) === name) this.#laneOf.delete(id);
  }
}
