import type { RunRef } from '@reweave/cluster';
import { ReweaveError } from '@reweave/engine';
import type { Logger } from 'pino';
import type { DriverPool } from '../run/driver-pool.ts';
import { openTenantWorker, type TenantWorker } from '../runtime.ts';
import type { Settings } from '../settings/index.ts';
import { isUnavailable, listTenants } from '../store/index.ts';

/** Listing them takes a connection of its own. */
const TENANTS_FRESH_MS = 2000;

/** The tenants whose runs have come to this worker. */
export class TenantWorkers {
  /** How many runs Temporal has placed here in all, and how many of them are in their slots now. */
  placed = 0;
  driving = 0;
  readonly #opening = new Map<string, Promise<TenantWorker>>();
  #tenants?: { names: Promise<string[]>; until: number };
  #isClosing = false;

  constructor(
    private readonly settings: Settings,
    private readonly log: Logger,
  ) {}

  async drive({ tenant, runId }: RunRef): Promise<number | null> {
    if (this.#isClosing) return 0;
    this.placed += 1;
    this.driving += 1;
    try {
      return await (await this.#workerOf(tenant)).drive(runId);
    } catch (error) {
      if (this.#isClosing) return 0;
      if (!isUnavailable(error)) this.log.error({ tenant, runId, err: error }, 'The run will be tried again.');
      throw error;
    } finally {
      this.driving -= 1;
    }
  }

  /** By tenant: those of the tenants that have come, or of all that there are. One that cannot be opened is left out. */
  async pools({ ofAllTenants }: { ofAllTenants: boolean }): Promise<Map<string, DriverPool>> {
    const pools = new Map<string, DriverPool>();
    for (const tenant of ofAllTenants ? await this.#allTenants() : [...this.#opening.keys()]) {
      const worker = this.#isClosing ? undefined : await this.#workerOf(tenant).catch(() => undefined);
      if (worker) pools.set(tenant, worker.drivers);
    }
    return pools;
  }

  async close(): Promise<void> {
    this.#isClosing = true;
    await Promise.allSettled([...this.#opening.values()].map(async (opening) => (await opening).close()));
  }

  #allTenants(): Promise<string[]> {
    if (!this.#tenants || performance.now() > this.#tenants.until)
      this.#tenants = { names: listTenants(this.settings), until: performance.now() + TENANTS_FRESH_MS };
    return this.#tenants.names;
  }

  #workerOf(tenant: string): Promise<TenantWorker> {
    const opening = this.#opening.get(tenant) ?? this.#open(tenant);
    this.#opening.set(tenant, opening);
    return opening;
  }

  async #open(tenant: string): Promise<TenantWorker> {
    const { settings, log } = this;
    try {
      if ((await listTenants(settings)).includes(tenant)) return await openTenantWorker({ settings, tenant, log });
      const fix = 'Give each database a `temporal.taskQueue` of its own.';
      throw new ReweaveError('NOT_FOUND', `A run came for the tenant "${tenant}", which this database lacks. ${fix}`);
    } catch (error) {
      this.#opening.delete(tenant);
      throw error;
    }
  }
}
