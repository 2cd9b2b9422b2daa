import { isDeepStrictEqual } from 'node:util';
import {
  type ErrorCode,
  type EventData,
  isFinished,
  type Renderer,
  type Request,
  ReweaveError,
  type RunLimit,
  type RunRecords,
  recordsOf,
  type Workflow,
} from '@reweave/engine';
import type { RunScope } from '../actions/performer.ts';
import type { Settings } from '../settings/index.ts';
import { queueHolds } from '../store/due-runs.ts';
import { isUnavailable } from '../store/index.ts';
import { lineHolds } from '../store/places.ts';
import { isSuspended, outwaitsUntil } from '../waiting/rest.ts';
import { sleep } from './clock.ts';
import type { DriverPool } from './driver-pool.ts';
import { limitOf } from './limit.ts';
import { acceptRequest, acceptStart } from './outside-files.ts';
import { POLL_MS, RequestRouter, runPositionOf } from './request-router.ts';
import { RestWatch } from './rest-watch.ts';
import { newRunId } from './run-id.ts';
import { QueueFull, type Runs, type StartOptions } from './runs.ts';
import { titleOf } from './title.ts';

/** A program that is running takes up a due run well within this time. */
const TAKE_UP_MS = 2000;

type Outcome = 'stored' | 'refused' | 'full';

/** A tenant's runs, as this process offers them. */
export class RunHost implements Runs {
  readonly #router: RequestRouter;
  /** How many starts are on their way to each workflow's queue. */
  readonly #entering = new Map<string, number>();
  /** How many starts are on their way to each line. */
  readonly #joining = new Map<string, number>();
  /** Called when a run has been left in the queue. */
  onQueued: () => void = () => {};

  constructor(
    private readonly drivers: DriverPool,
    private readonly settings: Settings,
  ) {
    this.#router = new RequestRouter(drivers, settings);
  }

  async start(workflow: Workflow, options: StartOptions = {}): Promise<string> {
    const { idempotencyKey, startedBy, replay } = options;
    if (idempotencyKey?.trim() === '')
      refuse('BAD_USER_INPUT', 'The idempotency key is empty. Give one that names this work, or leave it out.');
    const id = newRunId(this.drivers.services.clock.now());
    const input = await acceptStart(this.drivers.services, id, workflow, options);
    const title = titleOf(workflow, input, this.settings);
    const formerStarters = replay && (await this.#startersOf(replay.of));
    const limit = limitOf(workflow, input, this.settings);
    const start = {
      id,
      workflow,
      input,
      title,
      limit,
      startedBy,
      formerStarters,
      replayOf: replay?.of,
      rerun: replay?.rerun,
      prior: replay?.prior,
    };
    const enter = (): Promise<Outcome> =>
      this.drivers.roomFor(workflow.name) > 0
        ? this.#launch(start, idempotencyKey)
        : this.#enqueue(start, idempotencyKey);
    const outcome = await (limit ? this.#join(limit, enter) : enter());
    if (outcome === 'stored') return id;
    const earlier = idempotencyKey && (await this.#earlier(start, idempotencyKey));
    if (earlier) return earlier;
    if (outcome === 'refused') refuse('UNAVAILABLE', 'The run could not be stored. Try again.');
    throw new QueueFull(this.settings.limits.queuedRuns);
  }

  renderer(run: RunScope): Renderer {
    return this.drivers.services.performer.renderer(run);
  }

  async request(runId: string, request: Request): Promise<void> {
    await acceptRequest(this.drivers.services, runId, request);
    return this.#router.request(runId, request);
  }

  async rested(runId: string, signal?: AbortSignal): Promise<RunRecords | undefined> {
    const { drivers } = this;
    const { clock } = drivers.services;
    const watch = new RestWatch(drivers);
    while (!drivers.isClosing && !signal?.aborted) {
      const driver = drivers.driverOf(runId);
      if (driver) {
        const ending = await driver.ended;
        if (driver.error) throw driver.error;
        const { head, index, escalations } = driver.state;
        const isAwake = index.counts.sleeping > 0 || outwaitsUntil(escalations.values()) > clock.now();
        const isStill = isFinished(head.status) || (isSuspended(head.status) && !isAwake);
        if (ending === 'released' && isStill && !head.awaitsTurn) return recordsOf(driver.state);
      }
      try {
        const sighting = await watch.look(runId);
        if (sighting === 'atRest') break;
        if (sighting === 'taken') continue;
      } catch (error) {
        if (!isUnavailable(error)) throw error;
      }
      await sleep(clock, POLL_MS);
    }
    return undefined;
  }

  async awaitsProgram(runId: string): Promise<boolean> {
    const { drivers } = this;
    const { status, ownerId, wakeAt, ...run } = await runPositionOf(drivers, runId);
    if (isFinished(status) || !drivers.leavesToProgram(runId, run)) return false;
    if (ownerId !== null) return drivers.isForsaken(runId, ownerId);
    return wakeAt !== null && wakeAt <= drivers.services.clock.now() - TAKE_UP_MS;
  }

  async #launch(start: EventData['RunStarted'], idempotencyKey?: string): Promise<'stored' | 'refused'> {
    if (this.drivers.isClosing) refuse('UNAVAILABLE', 'Reweave is shutting down. Try again once it is back.');
    const driver = this.drivers.launch(start, idempotencyKey);
    if (await driver.stored()) return 'stored';
    await driver.ended;
    if (driver.error) throw driver.error;
    return 'refused';
  }

  /** Each workflow's queue is bounded by itself, so that a flood of one keeps no other out. */
  #enqueue(start: EventData['RunStarted'], idempotencyKey?: string): Promise<Outcome> {
    const { store, clock } = this.drivers.services;
    const { name } = start.workflow;
    return counted(this.#entering, name, async (ahead) => {
      const places = this.settings.limits.queuedRuns - ahead;
      if (places < 1 || (await queueHolds(store.database, name, clock.now(), places))) return 'full';
      const outcome = await this.#launch(start, idempotencyKey);
      this.onQueued();
      return outcome;
    });
  }

  /** Each limit's line is bounded by itself, so that a flood under one key keeps no other key out. */
  #join({ line, runs }: RunLimit, enter: () => Promise<Outcome>): Promise<Outcome> {
    return counted(this.#joining, line, async (ahead) => {
      const places = runs + this.settings.limits.queuedRuns - ahead;
      return (await lineHolds(this.drivers.services.store.database, line, places)) ? 'full' : enter();
    });
  }

  async #startersOf(runId: string): Promise<string[]> {
    const { startedBy, formerStarters = [] } = (await this.drivers.services.store.ledger.read(runId))?.head ?? {};
    return [...new Set([startedBy ?? [], formerStarters].flat())];
  }

  /** The run that has this key. A replay's key stands for the run that it replays, whatever its input. */
  async #earlier({ workflow, input, replayOf }: EventData['RunStarted'], key: string): Promise<string | undefined> {
    const { ledger } = this.drivers.services.store;
    const id = await ledger.findByKey(workflow.name, key);
    if (!id || replayOf || isDeepStrictEqual(await ledger.inputOf(id), input)) return id;
    return refuse(
      'CONFLICT',
      `Run ${id} has this idempotency key and another input. Give other work a key of its own.`,
    );
  }
}

/** Starts that are on their way to the store hold a place too. `enter` is told how many came before it under its key. */
async function counted(
  onTheirWay: Map<string, number>,
  key: string,
  enter: (ahead: number) => Promise<Outcome>,
): Promise<Outcome> {
  const ahead = onTheirWay.get(key) ?? 0;
  onTheirWay.set(key, ahead + 1);
  try {
    return await enter(ahead);
  } finally {
    const left = (onTheirWay.get(key) ?? 1) - 1;
    if (left > 0) onTheirWay.set(key, left);
    else onTheirWay.delete(key);
  }
}

function refuse(code: ErrorCode, message: string): never {
  throw new ReweaveError(code, message);
}
