import type { RunRef } from '@reweave/cluster';
import { ReweaveError } from '@reweave/engine';
import type { Logger } from 'pino';
import { openWorkplace, type Workplace } from '../runtime.ts';
import type { Settings } from '../settings/index.ts';
import { isUnavailable, listTenants } from '../store/index.ts';

/** The tenants whose runs have come to this worker. */
export class Workplaces {
  readonly #opening = new Map<string, Promise<Workplace>>();
  #isClosing = false;

  constructor(
    private readonly settings: Settings,
    private readonly log: Logger,
  ) {}

  async drive({ tenant, runId }: RunRef): Promise<number | null> {
    if (this.#isClosing) return 0;
    const opening = this.#opening.get(tenant) ?? this.#open(tenant);
    this.#opening.set(tenant, opening);
    try {
      return await (await opening).tend(runId);
    } catch (error) {
      if (this.#isClosing) return 0;
      if (!isUnavailable(error)) this.log.error({ tenant, runId, err: error }, 'The run will be tried again.');
      throw error;
    }
  }

  async close(): Promise<void> {
    this.#isClosing = true;
    await Promise.allSettled([...this.#opening.values()].map(async (opening) => (await opening).close()));
  }

  async #open(tenant: string): Promise<Workplace> {
    const { settings, log } = this;
    try {
      if ((await listTenants(settings)).includes(tenant)) return await openWorkplace({ settings, tenant, log });
      const fix = 'Give each database a `temporal.taskQueue` of its own.';
      throw new ReweaveError('NOT_FOUND', `A run came for the tenant "${tenant}", which this database lacks. ${fix}`);
    } catch (error) {
      this.#opening.delete(tenant);
      throw error;
    }
  }
}
