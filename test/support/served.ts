import { expect } from 'vitest';
import type { Running } from './command.ts';

const RUN = `id workflow status output failureReason costUsd
  nodes { id needs status output attempts { model startedAt finishedAt failure { kind message retryAfterMs } } }
  mutations { type level strategy saga nodeIds diagnosis { system cognitive decomposition temporal signature evidence } }
  escalations { id nodeId kind status summary ladder { level summary } recommendations { id title action } }`;

/** A running `reweave serve` or `reweave demo`, with a GraphQL client that is an admin unless given another token. */
export class Served {
  constructor(
    readonly process: Running,
    readonly url: string,
    readonly signInLink: string,
    readonly token: string,
  ) {}

  get port(): number {
    return Number(new URL(this.url).port);
  }

  /** The whole reply, errors included. */
  async post(query: string, variables?: object, token = this.token) {
    const response = await fetch(new URL('/graphql', this.url), {
      method: 'POST',
      headers: { 'content-type': 'application/json', authorization: `Bearer ${token}` },
      body: JSON.stringify({ query, variables }),
    });
    return response.json();
  }

  /** The reply's data. Throws if there are errors. */
  async ask(query: string, variables?: object, token?: string) {
    const { data, errors } = await this.post(query, variables, token);
    if (errors) throw new Error(`${errors[0].message} in ${query.slice(0, 120)}`);
    return data;
  }

  async startRun(workflow: string, input?: unknown): Promise<string> {
    const query = 'mutation($input: StartRunInput!) { startRun(input: $input) { id } }';
    return (await this.ask(query, { input: { workflow, input } })).startRun.id;
  }

  async run(id: string) {
    return (await this.ask(`query($id: ID!) { run(id: $id) { ${RUN} } }`, { id })).run;
  }

  /** Waits until the run has this status, and gives it. */
  async reach(id: string, status: string) {
    const statusOf = async () => (await this.ask('query($id: ID!) { run(id: $id) { status } }', { id })).run.status;
    await expect.poll(statusOf, { interval: 100 }).toBe(status);
    return this.run(id);
  }

  async resolve(input: object) {
    const query = 'mutation($input: ResolveEscalationInput!) { resolveEscalation(input: $input) { id status } }';
    return (await this.ask(query, { input })).resolveEscalation;
  }

  /** The states that a breaker has moved to, oldest first. */
  async breakerStates(id: string): Promise<string[]> {
    const query = 'query($id: ID) { breakerHistory(breakerId: $id) { nodes { to } } }';
    return (await this.ask(query, { id })).breakerHistory.nodes.map(({ to }) => to).reverse();
  }

  stop(signal?: NodeJS.Signals) {
    return this.process.stop(signal);
  }
}
