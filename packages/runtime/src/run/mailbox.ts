import { randomUUID } from 'node:crypto';
import { type ErrorCode, parseJson, type Request, ReweaveError, stringifyJson } from '@reweave/engine';
import type { RunDriver } from './driver.ts';
import type { DriverPool } from './driver-pool.ts';

interface Letter {
  id: string;
  runId: string;
  request: string;
}

/** Requests for runs that another process owns. The owner stores each answer with the commit that carries it out. */
export class Mailbox {
  readonly #delivered = new WeakMap<RunDriver, Set<string>>();

  constructor(private readonly drivers: DriverPool) {}

  async post(runId: string, request: Request): Promise<string> {
    const { store, clock } = this.drivers.services;
    const id = randomUUID();
    const insert = 'INSERT INTO "RunRequest" ("id", "runId", "at", "request") VALUES ($1, $2, $3, $4)';
    await store.database.query(insert, id, runId, clock.now(), stringifyJson(request));
    return id;
  }

  /** Tells whoever owns the run by now that the request is there. */
  ring(id: string): void {
    this.drivers.services.store.changes.publish({ topic: 'request', id });
  }

  /** Whether the request has been carried out. Throws its refusal. */
  async collect(id: string): Promise<boolean> {
    const { database } = this.drivers.services.store;
    const [row] = await database.query<{ answer: string | null }>(
      'SELECT "answer" FROM "RunRequest" WHERE "id" = $1',
      id,
    );
    if (!row?.answer) return false;
    await this.withdraw(id).catch(() => {});
    const { code, message }: { code?: ErrorCode; message: string } = parseJson(row.answer);
    if (code) throw new ReweaveError(code, message);
    return true;
  }

  async withdraw(id: string): Promise<void> {
    await this.drivers.services.store.database.query('DELETE FROM "RunRequest" WHERE "id" = $1', id);
  }

  /** Hands the request to its run's driver, if that is here and it has no answer yet. */
  async deliver(id: string): Promise<void> {
    const read = async (): Promise<Letter | undefined> => {
      const select = 'SELECT "id", "runId", "request" FROM "RunRequest" WHERE "id" = $1 AND "answer" IS NULL';
      return (await this.drivers.services.store.database.query<Letter>(select, id))[0];
    };
    const driver = this.drivers.driverOf((await read())?.runId ?? '');
    if (!driver?.isOpen) return;
    const delivered = this.#delivered.get(driver) ?? new Set();
    if (delivered.has(id)) return;
    this.#delivered.set(driver, delivered.add(id));
    await driver.holding(async () => {
      // An earlier owner may have answered it between the first look and this driver's taking the run.
      const letter = await read();
      if (letter) void driver.request(parseJson(letter.request), id);
    });
  }
}
