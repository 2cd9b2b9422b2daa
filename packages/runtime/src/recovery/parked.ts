import type { Runs } from '../run/runs.ts';
import type { RunServices } from '../run/services.ts';
import { isUnavailable } from '../store/index.ts';
import { type Parked, type ParkedGroup, parkedAfter, parkedGroups, probeState } from '../store/parked.ts';

/** A wave is bounded in runs and not in nodes: a run's own `concurrency` holds its nodes back, and each wave loads it anew. */
const RUNS_A_WAVE = 64;
const REQUESTS_AT_ONCE = 64;
const SHORTEST_PAUSE_MS = 1000;

interface Outage {
  /** The escalations that were let out last, oldest first. */
  released: Parked[];
  /** When that was, or at first when the oldest was parked, by the steady clock. */
  releasedAt: number;
  /** When to try again with no sign that anything has changed. */
  dueAt: number;
  wasClosed: boolean;
}

export const groupKeyOf = ({ incidentId, runId = '' }: ParkedGroup): string => `${incidentId} ${runId}`;

function firstWave(parked: Parked[]): Parked[] {
  const runIds = new Set<string>();
  const end = parked.findIndex(({ runId }) => runIds.add(runId).size > RUNS_A_WAVE);
  return end < 0 ? parked : parked.slice(0, end);
}

/** Lets parked nodes out: one as a probe, and after each success twice as many, so that a provider is not flooded. */
export class ParkedNodes {
  #outages = new Map<string, Outage>();

  constructor(
    private readonly services: RunServices,
    private readonly runs: Runs,
    private readonly cooldownMs: number,
  ) {}

  /** Checks these groups, or all that there are, and gives those in which a node is still parked. */
  async release(groups?: ParkedGroup[]): Promise<ParkedGroup[]> {
    const checked = groups ?? (await parkedGroups(this.services.store.database));
    const outages = new Map<string, Outage>();
    for (const group of checked) {
      const outage = await this.#check(group, this.#outages.get(groupKeyOf(group)));
      if (outage) outages.set(groupKeyOf(group), outage);
    }
    this.#outages = outages;
    return checked.filter((group) => outages.has(groupKeyOf(group)));
  }

  async #check(group: ParkedGroup, known?: Outage): Promise<Outage | undefined> {
    const { breakers, clock, store } = this.services;
    const parked = await this.#next(group, known?.released ?? []);
    const [first] = parked;
    if (!first) return undefined;
    const { parkedOn = [], openedAt, probeAfter = 0 } = first;
    const states = parkedOn.filter((id) => breakers.isAvailable(id)).map((id) => breakers.stateOf(id));
    const isClosed = parkedOn.length === 0 || states.includes('CLOSED');
    const parkedAt = clock.steady() - Math.max(0, clock.now() - openedAt);
    const dueAt = parkedAt + this.#pauseMs(first, openedAt);
    const outage = known ?? { released: [], releasedAt: parkedAt, dueAt, wasClosed: isClosed };
    const [last] = outage.released;
    const probe = last && (await probeState(store.database, last.id));
    const isAwaited = probe?.isOut && clock.steady() < outage.releasedAt + this.cooldownMs;
    if (isAwaited || clock.now() < Math.max(probeAfter, probe?.probeAfter ?? 0)) return outage;
    const hasPassed = isClosed && last !== undefined && !probe;
    const isWorthProbing =
      states.includes('HALF_OPEN') || (isClosed && (!outage.wasClosed || clock.steady() >= outage.dueAt));
    if (!hasPassed && !isWorthProbing) return { ...outage, wasClosed: isClosed };
    const released = hasPassed ? parked : [first];
    for (let at = 0; at < released.length; at += REQUESTS_AT_ONCE)
      await Promise.all(released.slice(at, at + REQUESTS_AT_ONCE).map((escalation) => this.#probe(escalation)));
    const releasedAt = clock.steady();
    return { released, releasedAt, dueAt: releasedAt + this.#pauseMs(first, clock.now()), wasClosed: isClosed };
  }

  /**
   * Behind a closed breaker, a service that is being outwaited is probed at growing intervals, so that a short outage costs
   * a short wait. They shrink again towards the time when a person would be told.
   */
  #pauseMs({ openedAt, outwait }: Parked, now: number): number {
    if (!outwait || now >= outwait.until) return this.cooldownMs;
    const nearerEndMs = Math.min(now - openedAt, outwait.until - now);
    return Math.min(this.cooldownMs, Math.max(SHORTEST_PAUSE_MS, nearerEndMs / 2));
  }

  /** They take turns, so that one node that can never pass does not hold up the rest. */
  async #next(group: ParkedGroup, released: Parked[]): Promise<Parked[]> {
    const width = 2 * (released.length || 1);
    const after = released.at(-1) ?? { openedAt: 0, id: '' };
    const parked = await parkedAfter(this.services.store.database, group, after, width);
    return parked.length === 0 && released.length > 0 ? this.#next(group, []) : firstWave(parked);
  }

  async #probe({ id, runId }: Parked): Promise<void> {
    try {
      await this.runs.request(runId, { type: 'probe', escalationId: id });
    } catch (error) {
      if (!isUnavailable(error)) this.services.log.error({ runId, err: error }, 'A parked node could not be let out.');
    }
  }
}
