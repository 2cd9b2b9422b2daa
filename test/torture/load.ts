import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Store } from '@reweave/runtime';
import type { Servers } from './servers.ts';

const START = 'mutation($input: StartRunInput!) { startRun(input: $input) { id } }';
const RESOLVE = 'mutation($input: ResolveEscalationInput!) { resolveEscalation(input: $input) { id } }';
const SEND = 'mutation($input: SendEventInput!) { sendEvent(input: $input) }';

/** Clients that start runs, approve them and send their events, and remember what the servers acknowledged. */
export class Load {
  readonly runIds: string[] = [];
  readonly approvals: string[] = [];
  readonly refusals: string[] = [];
  /** Each is settled once a server has acknowledged the event, or the load has ended. */
  readonly events: Promise<void>[] = [];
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
      const { data, errors = [] } = (await this.servers.post(START, { workflow, idempotencyKey })) ?? {};
      const refusal = errors.find(({ extensions }) => extensions?.code !== 'UNAVAILABLE');
      if (refusal) {
        this.refusals.push(`A start of ${workflow} was refused: ${refusal.message}`);
        return;
      }
      const id = data?.startRun.id;
      if (!id) continue;
      this.runIds.push(id);
      if (workflow === 'invoice') this.events.push(this.#pay(id));
      idempotencyKey = undefined;
    }
  }

  /** The event may come before its wait or after it. One that was acknowledged is never sent again. */
  async #pay(runId: string): Promise<void> {
    const event = { name: 'paid', key: runId, data: runId, idempotencyKey: runId };
    do await sleep(Math.random() * 1000);
    while (this.isApproving && !(await this.servers.post(SEND, event))?.data);
  }

  /** Approves what waits for that, and aborts a run whose crash left an outcome for a person to judge. */
  async approve(): Promise<void> {
    const waiting = `SELECT "id", "kind" FROM "Escalation" WHERE "status" = 'OPEN' LIMIT 10`;
    const approve = async ({ id, kind }) => {
      const action = kind === 'APPROVAL' ? 'APPROVE' : 'ABORT';
      if ((await this.servers.post(RESOLVE, { id, action }))?.data && action === 'APPROVE') this.approvals.push(id);
    };
    while (this.isApproving) {
      await Promise.all([...(await this.store.database.query(waiting)).map(approve), sleep(100)]);
    }
  }
}
