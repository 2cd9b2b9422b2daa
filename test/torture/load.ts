import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Store } from '@reweave/runtime';
import type { Servers } from './servers.ts';

const START = 'mutation($input: StartRunInput!) { startRun(input: $input) { id } }';
const RESOLVE = 'mutation($input: ResolveEscalationInput!) { resolveEscalation(input: $input) { id } }';

/** Clients that start runs and approve them, and remember what the servers acknowledged. */
export class Load {
  readonly runIds: string[] = [];
  readonly approvals: string[] = [];
  isStarting = true;
  isApproving = true;

  constructor(
    private readonly servers: Servers,
    private readonly store: Store,
  ) {}

  /** A start that gets no reply is sent again under its key, until it gets one. */
  async startRuns(workflow: string): Promise<void> {
    let idempotencyKey: string | undefined;
    while (this.isApproving && (this.isStarting || idempotencyKey)) {
      await sleep(Math.random() * 200);
      idempotencyKey ??= randomUUID();
      const id = (await this.servers.post(START, { workflow, idempotencyKey }))?.data?.startRun.id;
      if (!id) continue;
      this.runIds.push(id);
      idempotencyKey = undefined;
    }
  }

  async approve(): Promise<void> {
    const waiting = `SELECT "id" FROM "Escalation" WHERE "status" = 'OPEN' AND "kind" = 'APPROVAL' LIMIT 10`;
    const approve = async ({ id }) => {
      if ((await this.servers.post(RESOLVE, { id, action: 'APPROVE' }))?.data) this.approvals.push(id);
    };
    while (this.isApproving) {
      await Promise.all([...(await this.store.database.query(waiting)).map(approve), sleep(100)]);
    }
  }
}
