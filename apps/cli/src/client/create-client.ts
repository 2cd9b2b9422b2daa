import type { Execute } from '@reweave/api';
import { type EscalationView, plainCopy, type RunHeadView } from '@reweave/runtime';
import type { Client, ClientEscalations, ClientOptions, ClientRuns } from './client.ts';
import { fetchRun } from './fetch-run.ts';
import { executeOverHttp } from './http.ts';
import { listQuery, readOne, readPages } from './queries.ts';
import { ESCALATION, RUN_HEAD } from './selections.ts';
import { waitForRun } from './wait.ts';

const DEFAULT_URL = 'http://127.0.0.1:4000';
const DEFAULT_RUNS = 50;

function runsOf(execute: Execute): ClientRuns {
  return {
    get: (id) => fetchRun(execute, id),
    async start(workflow, { input, idempotencyKey } = {}) {
      const mutation = 'mutation($input: StartRunInput!) { startRun(input: $input) { id } }';
      const request = { workflow, input, idempotencyKey };
      return (await execute<{ startRun: { id: string } }>(mutation, { input: request })).startRun.id;
    },
    list: ({ limit = DEFAULT_RUNS, ...filter } = {}) =>
      readPages<RunHeadView>(execute, listQuery('runs', 'RunFilter', RUN_HEAD), filter, { limit }),
    wait: (id, { until, signal } = {}) =>
      waitForRun(
        execute,
        id,
        ({ status, atRest }) => (until ? until.includes(status) : status === 'PAUSED' && atRest),
        signal,
      ),
    async cancel(id, { reason } = {}) {
      await execute('mutation($id: ID!, $reason: String) { cancelRun(id: $id, reason: $reason) { id } }', {
        id,
        reason,
      });
    },
  };
}

function escalationsOf(execute: Execute): ClientEscalations {
  const list = listQuery('escalations', 'EscalationFilter', ESCALATION);
  return {
    get: (id) => readOne(execute, 'escalation', id, ESCALATION),
    list: (filter) => readPages<EscalationView>(execute, list, { ...filter, status: ['OPEN'] }),
    async resolve(id, resolution) {
      const mutation = 'mutation($input: ResolveEscalationInput!) { resolveEscalation(input: $input) { id } }';
      await execute(mutation, { input: { ...resolution, id } });
    },
  };
}

export function clientOver(execute: Execute): Client {
  return {
    runs: runsOf(execute),
    escalations: escalationsOf(execute),
    events: {
      async send(name, { key, data, idempotencyKey } = {}) {
        const mutation = 'mutation($input: SendEventInput!) { sendEvent(input: $input) }';
        const input = { name, key: key?.toString(), data, idempotencyKey };
        return (await execute<{ sendEvent: boolean }>(mutation, { input })).sendEvent;
      },
    },
    graphql: execute,
  };
}

/** A client of a running server. As in the library, a whole number that JavaScript would round comes as text. */
export function createClient({ url, token }: ClientOptions = {}): Client {
  const execute = executeOverHttp(url ?? (process.env.REWEAVE_URL || DEFAULT_URL), token ?? process.env.REWEAVE_TOKEN);
  return clientOver(async <Data>(query: string, variables?: object) =>
    plainCopy(await execute<Data>(query, variables)),
  );
}
