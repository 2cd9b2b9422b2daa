import type { Escalation } from '@reweave/engine';
import type { Runs } from '../run/runs.ts';
import type { RunServices } from '../run/services.ts';

const WIDEST_WAVE = 64;

interface Outage {
  /** The escalations that were let out last. */
  released: string[];
  /** When to try again with no sign that anything has changed. */
  dueAt: number;
  wasClosed: boolean;
}

interface Parked {
  id: string;
  runId: string;
  record: string;
}

/** Lets parked nodes out: one as a probe, and after each success twice as many, so that a provider is not flooded. */
export class ParkedNodes {
  #outages = new Map<string, Outage>();

  constructor(
    private readonly services: RunServices,
    private readonly runs: Runs,
    private readonly cooldownMs: number,
  ) {}

  async release(): Promise<void> {
    const incidents = await this.services.store.database.query<{ incidentId: string }>(
      `SELECT DISTINCT "incidentId" FROM "Escalation" WHERE "status" = 'OPEN' AND "parked"`,
    );
    const outages = new Map<string, Outage>();
    for (const { incidentId } of incidents) {
      const outage = await this.#tend(incidentId, this.#outages.get(incidentId));
      if (outage) outages.set(incidentId, outage);
    }
    this.#outages = outages;
  }

  async #tend(incidentId: string, known?: Outage): Promise<Outage | undefined> {
    const { store, breakers, clock } = this.services;
    const parked = await store.database.query<Parked>(
      `SELECT "id", "runId", "record" FROM "Escalation" WHERE "incidentId" = $1 AND "status" = 'OPEN' AND "parked"
        ORDER BY "openedAt", "id" LIMIT $2`,
      incidentId,
      Math.min(2 * (known?.released.length || 1), WIDEST_WAVE),
    );
    if (!parked[0]) return undefined;
    const { parkedOn = [], openedAt }: Escalation = JSON.parse(parked[0].record);
    const states = parkedOn.filter((id) => breakers.isAvailable(id)).map((id) => breakers.stateOf(id));
    const isClosed = states.includes('CLOSED');
    const outage = known ?? { released: [], dueAt: openedAt + this.cooldownMs, wasClosed: isClosed };
    const hasPassed = isClosed && outage.released.length > 0 && !parked.some(({ id }) => id === outage.released[0]);
    const isWorthProbing =
      states.includes('HALF_OPEN') || (isClosed && (!outage.wasClosed || clock.now() >= outage.dueAt));
    if (!hasPassed && !isWorthProbing) return { ...outage, wasClosed: isClosed };
    const wave = hasPassed ? parked : parked.slice(0, 1);
    await Promise.all(wave.map(({ id, runId }) => this.runs.request(runId, { type: 'probe', escalationId: id })));
    return { released: wave.map(({ id }) => id), dueAt: clock.now() + this.cooldownMs, wasClosed: isClosed };
  }
}
