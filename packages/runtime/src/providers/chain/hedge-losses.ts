const LOSSES_TO_DROP = 3;
const DROPPED_FOR_MS = 60_000;

/** Which models keep losing hedges. One that was moved back in its chain is tried in its own place again after a while. */
export class HedgeLosses {
  readonly #losses = new Map<string, { inARow: number; lastAt: number }>();

  won(model: string): void {
    this.#losses.delete(model);
  }

  lost(model: string): void {
    this.#losses.set(model, { inARow: (this.#losses.get(model)?.inARow ?? 0) + 1, lastAt: performance.now() });
  }

  keepsLosing(model: string): boolean {
    const { inARow = 0, lastAt = 0 } = this.#losses.get(model) ?? {};
    return inARow >= LOSSES_TO_DROP && performance.now() - lastAt < DROPPED_FOR_MS;
  }
}
