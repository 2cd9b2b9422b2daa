import type { ReadyLane } from './lanes.ts';

interface Line {
  /** Last in, first out, and ahead of the rest. */
  urgent: string[];
  waiting: string[];
  /** How many of `waiting` have been taken. */
  taken: number;
}

/** Instance ids in lanes. All of a lane wait for the same thing, so the scheduler looks at the first of each and never at the rest. */
export class ReadyQueue {
  /** The lanes that are not empty, by rank and then by name. */
  readonly #ranks: (Map<string, Line> | undefined)[] = [];
  /** The lane that each id was last put in. A repair can move an instance to another. */
  readonly #laneOf = new Map<string, string>();

  /** The highest rank first. */
  *lanes(): Generator<ReadyLane> {
    for (let rank = this.#ranks.length - 1; rank >= 0; rank -= 1)
      for (const name of this.#ranks[rank]?.keys() ?? []) yield { name, rank };
  }

  add({ name, rank }: ReadyLane, id: string, urgent: boolean): void {
    if (this.#laneOf.get(id) === name) return;
    this.#laneOf.set(id, name);
    const lines = this.#ranks[rank] ?? new Map<string, Line>();
    const line = lines.get(name) ?? { urgent: [], waiting: [], taken: 0 };
    this.#ranks[rank] = lines.set(name, line);
    (urgent ? line.urgent : line.waiting).push(id);
  }

  first({ name, rank }: ReadyLane): string | undefined {
    const line = this.#ranks[rank]?.get(name);
    return line?.urgent.at(-1) ?? line?.waiting[line.taken];
  }

  dropFirst(lane: ReadyLane): void {
    const lines = this.#ranks[lane.rank];
    const line = lines?.get(lane.name);
    const id = line?.urgent.pop() ?? line?.waiting[line.taken++];
    if (id !== undefined && this.#laneOf.get(id) === lane.name) this.#laneOf.delete(id);
    if (this.first(lane) === undefined) lines?.delete(lane.name);
  }
}
