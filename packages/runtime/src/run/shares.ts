/** The part of the capacity that each workflow is sure of. */
const RESERVE = 1 / 16;

/**
 * Shares a process's places among workflows. One alone may take them all. A run is never put out of its place, which it
 * may keep for hours, so each other workflow can still have its reserve on top, up to twice the capacity in all.
 */
export class Shares {
  readonly #held = new Map<string, number>();
  /** When each was last given a place, by a count of those given. */
  readonly #servedAt = new Map<string, number>();
  #served = 0;
  #total = 0;

  constructor(private readonly capacity: number) {}

  /** The places that any workflow could have. */
  get free(): number {
    return this.capacity - this.#total;
  }

  /** What is left of the workflow's reserve. */
  reserveFor(workflow: string): number {
    return Math.min(Math.ceil(this.capacity * RESERVE) - this.#heldBy(workflow), 2 * this.capacity - this.#total);
  }

  roomFor(workflow: string): number {
    return Math.max(this.free, this.reserveFor(workflow));
  }

  /** Takes a place, even if there is no room, and gives the function that frees it, which may be called twice. */
  take(workflow: string): () => void {
    this.#servedAt.set(workflow, ++this.#served);
    this.#count(workflow, 1);
    let isHeld = true;
    return () => {
      if (isHeld) this.#count(workflow, -1);
      isHeld = false;
    };
  }

  /** Those of the runs that there is room for, in their turn. */
  admissible<Run extends { workflow: string }>(runs: Run[]): Run[] {
    const admitted: Run[] = [];
    for (const run of this.inTurn(runs)) {
      if (this.roomFor(run.workflow) <= 0) continue;
      this.#count(run.workflow, 1);
      admitted.push(run);
    }
    for (const { workflow } of admitted) this.#count(workflow, -1);
    return admitted;
  }

  /** The order in which they should get places: first the workflow that would have fewest, then the one served longest ago. */
  inTurn<Run extends { workflow: string }>(runs: Run[]): Run[] {
    const held = new Map(this.#held);
    const ranked = runs.map((run) => {
      const rank = held.get(run.workflow) ?? 0;
      held.set(run.workflow, rank + 1);
      return { run, rank, servedAt: this.#servedAt.get(run.workflow) ?? 0 };
    });
    return ranked.sort((a, b) => a.rank - b.rank || a.servedAt - b.servedAt).map(({ run }) => run);
  }

  #heldBy(workflow: string): number {
    return this.#held.get(workflow) ?? 0;
  }

  #count(workflow: string, change: number): void {
    const held = this.#heldBy(workflow) + change;
    this.#total += change;
    if (held > 0) this.#held.set(workflow, held);
    else this.#held.delete(workflow);
  }
}
