import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createToken, loadSettings } from '@reweave/runtime';
import { createClient } from 'graphql-ws';
import { pino } from 'pino';
import { expect, onTestFinished, vi } from 'vitest';
import WebSocket from 'ws';
import { startServer } from '../server.ts';

const STEPS = `
import { existsSync } from 'node:fs';
export const load = () => 20;
export const nothing = () => null;
export const save = ({ needs }) => {
  if (!existsSync(new URL('fixed', import.meta.url))) throw new Error('the disk is read-only');
  return { saved: needs.load };
};
export const tell = ({ needs }) => needs.save.saved + 1;
`;

const call = (name) => `./steps.mjs#${name}`;

/** `breakable` pauses at `save` until the file `workflows/fixed` is there. */
const WORKFLOWS = {
  'workflows/steps.mjs': STEPS,
  'workflows/simple.json': { nodes: { load: { call: call('load') } } },
  'workflows/outside.json': { nodes: { square: { worker: 'maths', with: { n: 7 } } } },
  'workflows/breakable.json': {
    skills: { spare: { call: call('load') } },
    nodes: {
      load: { call: call('load'), undo: { call: call('nothing') } },
      save: { needs: ['load'], call: call('save'), idempotent: true, schema: { type: 'object', required: ['saved'] } },
      tell: { needs: ['save'], call: call('tell') },
    },
  },
};

export const codeOf = (reply) => reply.errors?.[0].extensions.code;

/** A real server on a scratch project, with clients. Close it, or use `served` inside a test. */
export async function serve({ files = {}, config = {}, env = {}, directory = undefined, ...options } = {}) {
  const project = directory ?? mkdtempSync(join(tmpdir(), 'reweave-api-'));
  const write = (name, content = '') => {
    mkdirSync(dirname(join(project, name)), { recursive: true });
    writeFileSync(join(project, name), typeof content === 'string' ? content : JSON.stringify(content));
  };
  if (!directory) for (const [name, content] of Object.entries({ ...WORKFLOWS, ...files })) write(name, content);
  const retry = { delay: '1ms', maxDelay: '2ms' };
  const settings = await loadSettings({ directory: project, config: { retry, ...config }, env });
  const logs = [];
  const log = pino({ level: 'warn' }, { write: (line) => logs.push(JSON.parse(line)) });
  const server = await startServer({ settings, host: '127.0.0.1', port: 0, log, ...options });

  const token = async (role, { tenant = 'default', name = `${role.toLowerCase()}-${crypto.randomUUID()}` } = {}) =>
    (await createToken((await server.runtimeOf(tenant)).store, tenant, { name, role, by: 'test' })).secret;
  const admin = await token('ADMIN', directory ? {} : { name: 'ana' });
  const request = (path, { bearer = admin, body = undefined, headers = {}, ...init } = {}) =>
    fetch(server.url + path, {
      method: body === undefined ? 'GET' : 'POST',
      headers: { 'content-type': 'application/json', ...(bearer && { authorization: `Bearer ${bearer}` }), ...headers },
      body: typeof body === 'object' ? JSON.stringify(body) : body,
      redirect: 'manual',
      ...init,
    });
  const post = async (query, variables = {}, bearer = admin) =>
    (await request('/graphql', { bearer, body: { query, variables } })).json();
  /** The value of the one root field. */
  const ask = async (query, variables = {}, bearer = admin) => {
    const { data, errors } = await post(query, variables, bearer);
    if (errors) throw new Error(`${errors[0].message} ${JSON.stringify(logs.at(-1) ?? '')}`);
    return Object.values(data)[0];
  };
  const start = async (workflow, input = undefined) =>
    (await ask('mutation($input: StartRunInput!) { startRun(input: $input) { id } }', { input: { workflow, input } }))
      .id;
  const reach = (id, status, fields = '') =>
    vi.waitFor(
      async () => {
        const run = await ask(
          `query($id: ID!) { run(id: $id) { id status output escalations { id incidentId } ${fields} } }`,
          { id },
        );
        expect(run.status).toBe(status);
        return run;
      },
      { timeout: 30_000, interval: 20 },
    );
  const resolve = (input, bearer = admin) =>
    post(
      'mutation($input: ResolveEscalationInput!) { resolveEscalation(input: $input) { status } }',
      { input },
      bearer,
    );

  const clients = [];
  const connect = ({ bearer = admin, headers = {} } = {}) => {
    const closes = [];
    const client = createClient({
      url: `${server.url.replace('http', 'ws')}/graphql`,
      webSocketImpl: class extends WebSocket {
        constructor(url, protocol) {
          super(url, protocol, { headers });
        }
      },
      retryAttempts: 0,
      connectionParams: bearer ? { authorization: `Bearer ${bearer}` } : {},
      on: { closed: (event) => closes.push(event.code) },
    });
    clients.push(client);
    /** Resolves once the server has taken the subscription up, or has refused it. */
    const subscribe = async (query, variables = {}) => {
      const heard = { values: [], errors: [], closes };
      const next = ({ data, errors = [] }) => {
        heard.errors.push(...errors);
        if (data) heard.values.push(Object.values(data)[0]);
      };
      const stop = client.subscribe(
        { query, variables },
        { next, error: (errors) => heard.errors.push(...[errors].flat()), complete() {} },
      );
      await client
        .iterate({ query: '{ run(id: "none") { id } }' })
        .next()
        .catch(() => undefined);
      return { ...heard, stop };
    };
    return { client, subscribe };
  };
  const subscribe = (query, variables = {}, bearer = admin) => connect({ bearer }).subscribe(query, variables);

  const close = async () => {
    for (const client of clients) client.terminate();
    await server.close();
    if (!directory) rmSync(project, { recursive: true, force: true });
  };
  const { store } = await server.runtimeOf('default');
  return {
    server,
    settings,
    store,
    directory: project,
    logs,
    admin,
    write,
    token,
    request,
    post,
    ask,
    start,
    reach,
    resolve,
    connect,
    subscribe,
    close,
  };
}

export async function served(options = {}) {
  const api = await serve(options);
  onTestFinished(api.close);
  return api;
}

export type Served = Awaited<ReturnType<typeof serve>>;
