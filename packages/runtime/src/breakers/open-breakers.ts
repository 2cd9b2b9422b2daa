import { type BreakerRef, type BreakerState, NEW_CIRCUIT, ReweaveError } from '@reweave/engine';
import type { Settings } from '../settings/settings.ts';
import { type BreakerRow, pruneBreakers, readBreaker, readBreakers } from '../store/breakers.ts';
import type { Store } from '../store/index.ts';
import type { Breakers } from './breakers.ts';
import { CircuitBreakerRegistry, type Pass } from './registry.ts';
import { StoredBreaker } from './stored-breaker.ts';
import { TrafficCounter } from './traffic.ts';

type BreakerSettings = Pick<Settings, 'breaker' | 'leaseMs' | 'retentionMs'>;

const PRUNE_EVERY_MS = 10 * 60_000;

class StoredBreakers extends CircuitBreakerRegistry implements Breakers {
  protected override readonly breakers = new Map<string, StoredBreaker>();
  readonly #store: Store;
  readonly #traffic: TrafficCounter;
  readonly #unsubscribe: () => void;
  readonly #pruning: NodeJS.Timeout;

  constructor(store: Store, { breaker, leaseMs, retentionMs }: BreakerSettings) {
    super({ ...breaker, probeTimeoutMs: Math.max(breaker.cooldownMs, leaseMs) });
    this.#store = store;
    this.#traffic = new TrafficCounter(store.database);
    // A read that fails leaves the cache behind only until this breaker's next write or change.
    this.#unsubscribe = store.changes.subscribe(({ topic, id }) => {
      if (topic === 'breaker') void Promise.allSettled([this.#refresh(id)]);
    });
    this.#pruning = setInterval(() => Promise.allSettled([this.#prune(retentionMs)]), PRUNE_EVERY_MS).unref();
  }

  async load(): Promise<void> {
    for (const row of await readBreakers(this.#store.database)) this.#keep(row);
  }

  async halfOpen(refs: BreakerRef[], reason: string): Promise<void> {
    const known = refs.flatMap(({ id }) => this.breakers.get(id) ?? []);
    for (const breaker of known) breaker.halfOpen(reason);
    await Promise.allSettled(known.map((breaker) => breaker.save()));
  }

  async set(target: string | BreakerRef, state: BreakerState, change: { by: string; reason: string }): Promise<void> {
    const id = typeof target === 'string' ? target : target.id;
    if (typeof target !== 'string') this.get(target);
    await this.#refresh(id);
    const breaker = this.breakers.get(id);
    if (!breaker)
      throw new ReweaveError('NOT_FOUND', `There is no breaker ${id}. One appears once it has had traffic.`);
    breaker.force(state, change);
    await breaker.save();
  }

  async close(): Promise<void> {
    this.#unsubscribe();
    clearInterval(this.#pruning);
    await Promise.all([this.#traffic.flush(), ...[...this.breakers.values()].map((breaker) => breaker.close())]);
  }

  protected override create(ref: BreakerRef): StoredBreaker {
    return new StoredBreaker(this.#store, { ref, version: 0, circuit: NEW_CIRCUIT }, this.options);
  }

  /** With the store unavailable, this process's own view decides. */
  protected override async confirm(probes: Pass[]): Promise<boolean> {
    await Promise.allSettled(probes.map(({ ref }) => this.breakers.get(ref.id)?.save()));
    return probes.every(({ ref, ticket }) => this.get(ref).circuit.probeId === ticket.probeId);
  }

  protected override attempted(ref: BreakerRef, failed: boolean): void {
    if (ref.scope === 'PROVIDER' || ref.scope === 'MODEL') this.get(ref);
    const breaker = this.breakers.get(ref.id);
    if (!breaker) return;
    breaker.list();
    this.#traffic.count(ref.id, failed);
  }

  #keep(row: BreakerRow): void {
    if (!this.breakers.has(row.ref.id))
      this.breakers.set(row.ref.id, new StoredBreaker(this.#store, row, this.options));
  }

  async #refresh(id: string): Promise<void> {
    const row = this.breakers.has(id) ? undefined : await readBreaker(this.#store.database, id);
    if (row) this.#keep(row);
    await this.breakers.get(id)?.refresh();
  }

  async #prune(retentionMs: number): Promise<void> {
    const [dropped] = await Promise.all([
      pruneBreakers(this.#store.database, Date.now() - retentionMs),
      this.#traffic.prune(),
    ]);
    for (const id of dropped) {
      await this.breakers.get(id)?.close();
      this.breakers.delete(id);
      this.#store.changes.publish({ topic: 'breaker', id });
    }
  }
}

export async function openBreakers(store: Store, settings: BreakerSettings): Promise<Breakers> {
  const breakers = new StoredBreakers(store, settings);
  try {
    await breakers.load();
  } catch (error) {
    await breakers.close();
    throw error;
  }
  return breakers;
}
