import { parseJson, type Request, stringifyJson, type Workflow } from '@reweave/engine';
import { withOfferTaken } from '../redo/file-change.ts';
import type { Settings } from '../settings/index.ts';
import { unavailable } from '../store/errors.ts';
import { noSuchRun } from '../store/run-ledger.ts';
import { findRunPosition, type RunPosition, storedWorkflow } from '../store/runs.ts';
import { mapJson } from '../values/json-values.ts';
import { type Redactor, redactorFor } from '../values/redactor.ts';
import { sleep } from './clock.ts';
import type { DriverPool } from './driver-pool.ts';
import { Mailbox } from './mailbox.ts';

export const POLL_MS = 50;
/** Beyond the lease, in which a silent owner is waited out. */
const REQUEST_PATIENCE_MS = 30_000;

export async function runPositionOf({ services: { store } }: DriverPool, runId: string): Promise<RunPosition> {
  const run = await findRunPosition(store.database, runId);
  if (!run) throw noSuchRun(runId);
  return run;
}

/** Gets a request to its run wherever that is: driven here, driven by another process, or at rest. */
export class RequestRouter {
  readonly #mailbox: Mailbox;

  constructor(
    private readonly drivers: DriverPool,
    private readonly settings: Settings,
  ) {
    this.#mailbox = new Mailbox(drivers);
    drivers.services.store.changes.subscribe(({ topic, id }) => {
      // A request that is not delivered now is announced again.
      if (topic === 'request') this.#mailbox.deliver(id).catch(() => {});
    });
  }

  async request(runId: string, given: Request): Promise<void> {
    const { drivers } = this;
    const { clock } = drivers.services;
    const request = await this.#redacted(runId, given);
    const deadline = clock.steady() + this.settings.leaseMs + REQUEST_PATIENCE_MS;
    while (clock.steady() < deadline && !drivers.isClosing) {
      let driver = drivers.driverOf(runId);
      let outcome = driver?.isOpen ? driver.request(request) : undefined;
      if (!driver) {
        const { ownerId, workflow } = await runPositionOf(drivers, runId);
        if (ownerId !== null && ownerId !== drivers.leases.ownerId && !drivers.isForsaken(runId, ownerId))
          return this.#post(runId, request, deadline);
        await drivers.adopt({ id: runId, ownerId, workflow }, (adopted) => {
          driver = adopted;
          outcome = adopted.request(request);
          // It is awaited below, a tick after it may have been refused.
          outcome.catch(() => {});
        });
      }
      if (await outcome) return;
      const last = drivers.driverOf(runId) ?? driver;
      if (last?.error) throw last.error;
      if (last && !last.isOpen) await last.ended;
    }
    throw unavailable(`Run ${runId} could not be reached. Look at it before you try again.`);
  }

  /** Leaves the request for the run's owner, and becomes that owner if the other lets go first. */
  async #post(runId: string, request: Request, deadline: number): Promise<void> {
    const { drivers } = this;
    const { clock } = drivers.services;
    const id = await this.#mailbox.post(runId, request);
    while (clock.steady() < deadline && !drivers.isClosing) {
      this.#mailbox.announce(id);
      await sleep(clock, POLL_MS);
      if (await this.#mailbox.collect(id)) return;
      const { ownerId, workflow } = await runPositionOf(drivers, runId);
      if (ownerId !== null && !drivers.isForsaken(runId, ownerId)) continue;
      await drivers.adopt({ id: runId, ownerId, workflow }, (driver) =>
        driver.holding(() => this.#mailbox.deliver(id)).catch(() => {}),
      );
    }
    await this.#mailbox.withdraw(id);
    throw unavailable(`The process that owns run ${runId} has not answered. Look at the run before you try again.`);
  }

  /** A note, a patch, an edit or a supplied output may hold one of the workflow's secrets. */
  async #redacted(runId: string, request: Request): Promise<Request> {
    const { database } = this.drivers.services.store;
    const stored = async (): Promise<Workflow> => {
      const source = await storedWorkflow(database, runId);
      if (!source) throw noSuchRun(runId);
      return parseJson(source);
    };
    const workflow = this.drivers.driverOf(runId)?.state.workflow ?? (await stored());
    const copy = withoutSecrets(parseJson(stringifyJson(request)), redactorFor(workflow, this.settings));
    return withOfferTaken(copy, workflow, this.settings);
  }
}

/** Ids and names are left alone: a short secret can be a part of one by chance. */
function withoutSecrets(request: Request, redactor: Redactor): Request {
  if ('reason' in request && request.reason) request.reason = redactor.text(request.reason);
  if (request.type !== 'resolve') return request;
  const { decision } = request;
  if (decision.note) decision.note = redactor.text(decision.note);
  if (decision.output !== undefined) decision.output = redactor.json(decision.output);
  if (decision.with !== undefined) decision.with = redactor.json(decision.with);
  // All that a patch says in its own words is a prompt.
  if (decision.patch !== undefined)
    decision.patch = mapJson(decision.patch, (value) =>
      typeof value === 'string' ? redactor.promptText(value) : value,
    );
  return request;
}
