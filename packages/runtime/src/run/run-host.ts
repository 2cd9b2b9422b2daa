import { type Request, ReweaveError, type RunRecords, recordsOf, type Workflow } from '@reweave/engine';
import type { Settings } from '../settings/index.ts';
import { isUnavailable } from '../store/index.ts';
import { acceptInput } from '../workflows/index.ts';
import { sleep } from './clock.ts';
import { Courier, POLL_MS, whereaboutsOf } from './courier.ts';
import { isAtRest } from './driver.ts';
import type { Fleet } from './fleet.ts';
import { newRunId } from './run-id.ts';
import type { Runs, StartOptions } from './runs.ts';

/** A tenant's runs, as this process offers them. */
export class RunHost implements Runs {
  readonly #courier: Courier;
  /** Called when a run has been left in the queue. */
  onQueued: () => void = () => {};

  constructor(
    private readonly fleet: Fleet,
    private readonly settings: Settings,
  ) {
    this.#courier = new Courier(fleet, settings);
  }

  async start(
    workflow: Workflow,
    { input: given, idempotencyKey, startedBy, replay }: StartOptions = {},
  ): Promise<string> {
    const { fleet } = this;
    const { store, clock } = fleet.services;
    const input = await acceptInput(workflow, given, this.settings);
    const earlier = (): Promise<string | undefined> | undefined =>
      idempotencyKey === undefined ? undefined : store.ledger.findByKey(workflow.name, idempotencyKey);
    const isQueued = fleet.room <= 0;
    if (isQueued && (await this.#isQueueFull())) {
      const { queuedRuns } = this.settings.limits;
      return (
        (await earlier()) ??
        refuse('LIMIT_EXCEEDED', `${queuedRuns} runs are queued already (limits.queuedRuns). Try again later.`)
      );
    }
    if (fleet.isClosing) refuse('UNAVAILABLE', 'Reweave is shutting down. Try again once it is back.');
    const id = newRunId(clock.now());
    const driver = fleet.launch(
      { id, workflow, input, startedBy, replayOf: replay?.of, reused: replay?.reused },
      idempotencyKey,
    );
    if (await driver.stored()) {
      if (isQueued) this.onQueued();
      return id;
    }
    await driver.ended;
    if (driver.error) throw driver.error;
    return (await earlier()) ?? refuse('UNAVAILABLE', 'The run could not be stored. Try again.');
  }

  request(runId: string, request: Request): Promise<void> {
    return this.#courier.request(runId, request);
  }

  async rested(runId: string): Promise<RunRecords | undefined> {
    const { fleet } = this;
    while (!fleet.isClosing) {
      const driver = fleet.driverOf(runId);
      if (driver) {
        await driver.ended;
        if (driver.error) throw driver.error;
        if ((await driver.ended) === 'released' && isAtRest(driver.state.head.status)) return recordsOf(driver.state);
      }
      try {
        const { status, ownerId } = await whereaboutsOf(fleet, runId);
        if (isAtRest(status)) break;
        const isUnowned = ownerId === null || fleet.isForsaken(runId, ownerId);
        if (isUnowned && fleet.room > 0 && (await fleet.adopt(runId, ownerId))) continue;
      } catch (error) {
        if (!isUnavailable(error)) throw error;
      }
      await sleep(fleet.services.clock, POLL_MS);
    }
    return undefined;
  }

  async #isQueueFull(): Promise<boolean> {
    const { store, clock } = this.fleet.services;
    const last = 'SELECT 1 FROM "Run" WHERE "wakeAt" <= $1 LIMIT 1 OFFSET $2';
    const { queuedRuns } = this.settings.limits;
    return queuedRuns < 1 || (await store.database.query(last, clock.now(), queuedRuns - 1)).length > 0;
  }
}

function refuse(code: 'LIMIT_EXCEEDED' | 'UNAVAILABLE', message: string): never {
  throw new ReweaveError(code, message);
}
