import { type Escalation, parseJson } from '@reweave/engine';
import type { Runs } from '../run/runs.ts';
import type { RunServices } from '../run/services.ts';
import { isUnavailable } from '../store/index.ts';

const WIDEST_WAVE = 64;

interface Outage {
  /** The escalations that were let out last, oldest first. */
  released: Parked[];
  /** When to try again with no sign that anything has changed, by the steady clock. */
  dueAt: number;
  wasClosed: boolean;
}

type Parked = Escalation & { runId: string };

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
      `SELECT DISTINCT "incidentId" FROM "Escalation" WHERE "status" = 'OPEN' AND "parked" = TRUE`,
    );
    const outages = new Map<string, Outage>();
    for (const { incidentId } of incidents) {
      const outage = await this.#tend(incidentId, this.#outages.get(incidentId));
      if (outage) outages.set(incidentId, outage);
    }
    this.#outages = outages;
  }

  async #tend(incidentId: string, known?: Outage): Promise<Outage | undefined> {
    const { breakers, clock } = this.services;
    const parked = await this.#next(incidentId, known?.released ?? []);
    if (!parked[0]) return undefined;
    const { parkedOn = [], openedAt } = parked[0];
    const states = parkedOn.filter((id) => breakers.isAvailable(id)).map((id) => breakers.stateOf(id));
    const isClosed = states.includes('CLOSED');
    const parkedMs = Math.max(0, clock.now() - openedAt);
    const outage = known ?? { released: [], dueAt: clock.steady() + this.cooldownMs - parkedMs, wasClosed: isClosed };
    const hasPassed = isClosed && (await this.#hasPassed(outage.released[0]));
    const isWorthProbing =
      states.includes('HALF_OPEN') || (isClosed && (!outage.wasClosed || clock.steady() >= outage.dueAt));
    if (!hasPassed && !isWorthProbing) return { ...outage, wasClosed: isClosed };
    const released = hasPassed ? parked : parked.slice(0, 1);
    await Promise.all(released.map((escalation) => this.#probe(escalation)));
    return { released, dueAt: clock.steady() + this.cooldownMs, wasClosed: isClosed };
  }

  /** They take turns, so that one node that can never pass does not hold up the rest. */
  async #next(incidentId: string, released: Parked[]): Promise<Parked[]> {
    const { openedAt = 0, id = '' } = released.at(-1) ?? {};
    const rows = await this.services.store.database.query<{ runId: string; record: string }>(
      `SELECT "runId", "record" FROM "Escalation" WHERE "incidentId" = $1 AND "status" = 'OPEN' AND "parked"
        AND ("openedAt", "id") > ($2, $3) ORDER BY "openedAt", "id" LIMIT $4`,
      incidentId,
      openedAt,
      id,
      Math.min(2 * (released.length || 1), WIDEST_WAVE),
    );
    if (rows.length === 0 && released.length > 0) return this.#next(incidentId, []);
    return rows.map(({ runId, record }) => ({ ...parseJson<Escalation>(record), runId }));
  }

  async #hasPassed(probe?: Parked): Promise<boolean> {
    const open = `SELECT 1 FROM "Escalation" WHERE "id" = $1 AND "status" = 'OPEN'`;
    return probe !== undefined && (await this.services.store.database.query(open, probe.id)).length === 0;
  }

  async #probe({ id, runId }: Parked): Promise<void> {
    try {
      await this.runs.request(runId, { type: 'probe', escalationId: id });
    } catch (error) {
      if (!isUnavailable(error)) this.services.log.error({ runId, err: error }, 'A parked node could not be let out.');
    }
  }
}
