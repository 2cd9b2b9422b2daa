import { isFinished, type Json, type Request, ReweaveError, type RunStatus, type Workflow } from '@reweave/engine';
import type { Settings } from '../settings/index.ts';
import { isUnavailable } from '../store/index.ts';
import { noSuchRun } from '../store/run-ledger.ts';
import { redactorFor } from '../values/redactor.ts';
import { acceptInput } from '../workflows/index.ts';
import { sleep } from './clock.ts';
import type { Fleet } from './fleet.ts';
import { Mailbox } from './mailbox.ts';
import { newRunId } from './run-id.ts';
import type { Runs, StartOptions } from './runs.ts';

const POLL_MS = 50;
/** Beyond the lease, in which a silent owner is waited out. */
const REQUEST_PATIENCE_MS = 30_000;

interface Whereabouts {
  status: RunStatus;
  ownerId: string | null;
}

/** Starts runs, and gets requests to them wherever they are. */
export class RunHost implements Runs {
  readonly #mailbox: Mailbox;
  /** Called when a run has been left in the queue. */
  onQueued: () => void = () => {};

  constructor(
    private readonly fleet: Fleet,
    private readonly settings: Settings,
  ) {
    this.#mailbox = new Mailbox(fleet);
    fleet.services.store.changes.subscribe(({ topic, id }) => {
      // A request that is not delivered now is rung for again.
      if (topic === 'request') this.#mailbox.deliver(id).catch(() => {});
    });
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

  async request(runId: string, given: Request): Promise<void> {
    const { fleet } = this;
    const { clock } = fleet.services;
    const request = await this.#redacted(runId, given);
    const deadline = clock.now() + this.settings.leaseMs + REQUEST_PATIENCE_MS;
    while (clock.now() < deadline && !fleet.isClosing) {
      const driver = fleet.driverOf(runId);
      let outcome = driver?.isOpen ? driver.request(request) : undefined;
      if (!driver) {
        const { ownerId } = await this.#find(runId);
        if (ownerId !== null && ownerId !== fleet.leases.ownerId && !fleet.isForsaken(runId, ownerId))
          return this.#post(runId, request, deadline);
        await fleet.adopt(runId, ownerId, (adopted) => {
          outcome = adopted.request(request);
          // It is awaited below, a tick after it may have been refused.
          outcome.catch(() => {});
        });
      }
      if (await outcome) return;
      const last = fleet.driverOf(runId) ?? driver;
      if (last?.error) throw last.error;
      if (last && !last.isOpen) await last.ended;
    }
    refuse('UNAVAILABLE', `Run ${runId} could not be reached, and nothing was changed. Try again.`);
  }

  async rested(runId: string): Promise<void> {
    const { fleet } = this;
    while (!fleet.isClosing) {
      const driver = fleet.driverOf(runId);
      if (driver) {
        await driver.ended;
        if (driver.error) throw driver.error;
        if ((await driver.ended) === 'released' && isAtRest(driver.state.head.status)) return;
      }
      try {
        const { status, ownerId } = await this.#find(runId);
        if (isAtRest(status)) return;
        const isUnowned = ownerId === null || fleet.isForsaken(runId, ownerId);
        if (isUnowned && fleet.room > 0 && (await fleet.adopt(runId, ownerId))) continue;
      } catch (error) {
        if (!isUnavailable(error)) throw error;
      }
      await sleep(fleet.services.clock, POLL_MS);
    }
  }

  /** Leaves the request for the run's owner, and becomes that owner if the other lets go first. */
  async #post(runId: string, request: Request, deadline: number): Promise<void> {
    const { fleet } = this;
    const { clock } = fleet.services;
    const id = await this.#mailbox.post(runId, request);
    while (clock.now() < deadline && !fleet.isClosing) {
      this.#mailbox.ring(id);
      await sleep(clock, POLL_MS);
      if (await this.#mailbox.collect(id)) return;
      const { ownerId } = await this.#find(runId);
      if (ownerId !== null && !fleet.isForsaken(runId, ownerId)) continue;
      await fleet.adopt(runId, ownerId, (driver) => driver.holding(() => this.#mailbox.deliver(id)).catch(() => {}));
    }
    await this.#mailbox.withdraw(id);
    refuse('UNAVAILABLE', `The process that owns run ${runId} has not answered. Look at the run before you try again.`);
  }

  async #find(runId: string): Promise<Whereabouts> {
    const [run] = await this.fleet.services.store.database.query<Whereabouts>(
      'SELECT "status", "ownerId" FROM "Run" WHERE "id" = $1',
      runId,
    );
    if (!run) throw noSuchRun(runId);
    return run;
  }

  /** A note, a patch or a supplied output may hold one of the workflow's secrets. */
  async #redacted(runId: string, request: Request): Promise<Request> {
    const { database } = this.fleet.services.store;
    const stored = async (): Promise<Workflow> => {
      const [source] = await database.query<{ workflow: string }>(
        'SELECT "workflow" FROM "RunSource" WHERE "runId" = $1',
        runId,
      );
      if (!source) throw noSuchRun(runId);
      return JSON.parse(source.workflow);
    };
    const workflow = this.fleet.driverOf(runId)?.state.workflow ?? (await stored());
    return redactorFor(workflow, this.settings).json(JSON.parse(JSON.stringify(request)) as Json) as Request;
  }

  async #isQueueFull(): Promise<boolean> {
    const { store, clock } = this.fleet.services;
    const last = 'SELECT 1 FROM "Run" WHERE "wakeAt" <= $1 LIMIT 1 OFFSET $2';
    const { queuedRuns } = this.settings.limits;
    return queuedRuns < 1 || (await store.database.query(last, clock.now(), queuedRuns - 1)).length > 0;
  }
}

function isAtRest(status: RunStatus): boolean {
  return status === 'PAUSED' || isFinished(status);
}

function refuse(code: 'LIMIT_EXCEEDED' | 'UNAVAILABLE', message: string): never {
  throw new ReweaveError(code, message);
}
