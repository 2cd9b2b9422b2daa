import type { Execute } from '@reweave/api';
import { isFinished } from '@reweave/engine';
import { type EscalationView, noSuchRun, plainCopy, type RunHeadView, type RunView } from '@reweave/runtime';
import type { Client, ClientEscalations, ClientOptions, ClientRuns } from './client.ts';
import { connect } from './connect.ts';
import { poll } from './poll.ts';
import { ESCALATION, RUN, RUN_HEAD, selectionText } from './selections.ts';

const DEFAULT_URL = 'http://127.0.0.1:4000';
const DEFAULT_RUNS = 50;
/** Small enough for the default `limits.queryCost`, where each row is a whole escalation. */
const PAGE = 20;

interface Page<Row> {
  page: { nodes: Row[]; pageInfo: { hasNextPage: boolean; endCursor: string } };
}

/** `query` takes `$filter` and `$after`, and names its connection `page`. */
async function pages<Row>(execute: Execute, query: string, filter: object, limit = Infinity): Promise<Row[]> {
  const rows: Row[] = [];
  for (let after: string | undefined; ; ) {
    const { nodes, pageInfo } = (await execute<Page<Row>>(query, { filter, after })).page;
    rows.push(...nodes);
    if (!pageInfo.hasNextPage || rows.length >= limit) return rows.slice(0, limit);
    after = pageInfo.endCursor;
  }
}

function listQuery(field: string, filterType: string, row: object): string {
  return `query($filter: ${filterType}, $after: String) {
    page: ${field}(filter: $filter, first: ${PAGE}, after: $after) {
      nodes ${selectionText(row)} pageInfo { hasNextPage endCursor }
    }
  }`;
}

async function one<Row>(execute: Execute, field: string, id: string, row: object): Promise<Row | undefined> {
  const query = `query($id: ID!) { found: ${field}(id: $id) ${selectionText(row)} }`;
  return (await execute<{ found: Row | null }>(query, { id })).found ?? undefined;
}

function runsOf(execute: Execute): ClientRuns {
  const get = (id: string): Promise<RunView | undefined> => one(execute, 'run', id, RUN);
  return {
    get,
    async start(workflow, { input, idempotencyKey } = {}) {
      const mutation = 'mutation($input: StartRunInput!) { startRun(input: $input) { id } }';
      const request = { workflow, input, idempotencyKey };
      return (await execute<{ startRun: { id: string } }>(mutation, { input: request })).startRun.id;
    },
    list: ({ limit = DEFAULT_RUNS, ...filter } = {}) =>
      pages<RunHeadView>(execute, listQuery('runs', 'RunFilter', RUN_HEAD), filter, limit),
    wait: (id, { until = ['PAUSED'], signal } = {}) =>
      poll(async () => {
        const head = await one<Pick<RunView, 'status'>>(execute, 'run', id, { status: true });
        if (!head) throw noSuchRun(id);
        const run = isFinished(head.status) || until.includes(head.status) ? await get(id) : undefined;
        return run?.status === head.status ? run : undefined;
      }, signal),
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
    get: (id) => one(execute, 'escalation', id, ESCALATION),
    list: (filter) => pages<EscalationView>(execute, list, { ...filter, status: ['OPEN'] }),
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
  const execute = connect(url ?? (process.env.REWEAVE_URL || DEFAULT_URL), token ?? process.env.REWEAVE_TOKEN);
  return clientOver(async <Data>(query: string, variables?: object) =>
    plainCopy(await execute<Data>(query, variables)),
  );
}
