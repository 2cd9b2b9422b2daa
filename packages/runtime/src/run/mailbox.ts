import { randomUUID } from 'node:crypto';
import { type ErrorCode, parseJson, type Request, ReweaveError, stringifyJson } from '@reweave/engine';
import { addRequest, answerTo, removeRequest, type StoredRequest, unansweredRequest } from '../store/run-requests.ts';
import type { RunDriver } from './driver.ts';
import type { DriverPool } from './driver-pool.ts';

/** Requests for runs that another process owns. The owner stores each answer with the commit that carries it out. */
export class Mailbox {
  readonly #delivered = new WeakMap<RunDriver, Set<string>>();

  constructor(private readonly drivers: DriverPool) {}

  async post(runId: string, request: Request): Promise<string> {
    const { store, clock } = this.drivers.services;
    const id = randomUUID();
    await addRequest(store.database, { id, runId, request: stringifyJson(request) }, clock.now());
    return id;
  }

  /** Tells whoever owns the run by now that the request is there. */
  announce(id: string): void {
    this.drivers.services.store.changes.publish({ topic: 'request', id });
  }

  /** Whether the request has been carried out. Throws its refusal. */
  async collect(id: string): Promise<boolean> {
    const answer = await answerTo(this.drivers.services.store.database, id);
    if (!answer) return false;
    await this.withdraw(id).catch(() => {});
    const { code, message }: { code?: ErrorCode; message: string } = parseJson(answer);
    if (code) throw new ReweaveError(code, message);
    return true;
  }

  async withdraw(id: string): Promise<void> {
    await removeRequest(this.drivers.services.store.database, id);
  }

  /** Hands the request to its run's driver, if that is here and it has no answer yet. */
  async deliver(id: string): Promise<void> {
    const read = (): Promise<StoredRequest | undefined> => unansweredRequest(this.drivers.services.store.database, id);
    const driver = this.drivers.driverOf((await read())?.runId ?? '');
    if (!driver?.isOpen) return;
    const delivered = this.#delivered.get(driver) ?? new Set();
    this.#delivered.set(driver, delivered);
    if (delivered.has(id)) return;
    await driver.holding(async () => {
      // An earlier owner may have answered it between the first look and this driver's taking the run.
      const stored = await read();
      if (!stored || delivered.has(id)) return;
      delivered.add(id);
      void driver.request(parseJson(stored.request), id);
    });
  }
}
