/** The time between two looks counts for this share of `patienceMs` at most, as the watcher may itself have been frozen or cut off. */
const LONGEST_LOOK = 1 / 3;

/** Tells who has stopped sending heartbeats. It only asks whether a beat has changed, so no clock can mislead it. */
export class HeartbeatMonitor {
  readonly #watched = new Map<string, { beat: unknown; silentMs: number; lookedAt: number }>();

  /** Notes one look, and says whether this beat has now been watched for that long. */
  hasLasted(id: string, beat: unknown, patienceMs: number): boolean {
    const [last, lookedAt] = [this.#watched.get(id), performance.now()];
    const silentMs =
      last && last.beat === beat ? last.silentMs + Math.min(lookedAt - last.lookedAt, patienceMs * LONGEST_LOOK) : 0;
    this.#watched.set(id, { beat, silentMs, lookedAt });
    return silentMs >= patienceMs;
  }

  keepOnly(ids: string[]): void {
    const kept = new Set(ids);
    for (const id of this.#watched.keys()) if (!kept.has(id)) this.#watched.delete(id);
  }
}
