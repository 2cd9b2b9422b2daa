import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { loadSettings, loadWorkflow, openRuntime, openStore } from '@reweave/runtime';
import { pino } from 'pino';
import { expect, onTestFinished } from 'vitest';
import { type Running, scratchProject } from '../support/index.ts';

/** For a test with two live processes, so that neither takes a stalled one's run. A death is noticed at once all the same. */
export const LONG_LEASE = { lease: '1m' };

/** Notes each request as "do a" or "undo a". It answers with its name, unless that has been held or given statuses. */
async function startService() {
  const requests = [];
  const gates = new Map<string, Promise<void>>();
  const statuses = new Map<string, number[]>();
  const server = createServer(async (request, response) => {
    const [, verb, nodeId, argument] = request.url.split('/');
    const name = `${verb} ${nodeId}`;
    requests.push({ name, argument, key: request.headers['idempotency-key'] });
    await gates.get(name);
    response.writeHead(statuses.get(name)?.shift() ?? 200).end(name);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const post = (path: string) => ({
    http: { method: 'POST', url: `http://127.0.0.1:${server.address().port}/${path}` },
  });
  const seen = () => requests.map(({ name }) => name);
  return {
    requests,
    seen,
    post,
    act: (rest = {}) => ({ ...post('do/{{ nodeId }}'), ...rest }),
    undo: post('undo/{{ nodeId }}'),
    answer: (name: string, ...inTurn: number[]) => statuses.set(name, inTurn),
    reached: (name: string) => expect.poll(seen).toContain(name),
    /** Gives the function that lets the answers go. */
    hold(name: string): () => void {
      let release: () => void;
      gates.set(name, new Promise((resolve) => (release = resolve)));
      return release;
    },
    close: () => server.close().closeAllConnections(),
  };
}

/** A project, a service for its steps to call, and a view of its store. Each `open` is one more owner of runs. */
export async function stage(overrides = {}) {
  const project = scratchProject();
  project.settings(overrides);
  const settings = await loadSettings({ directory: project.directory, env: { PATH: process.env.PATH } });
  const store = await openStore(settings, 'default');
  const service = await startService();
  const runtimes = [];
  const logged: string[] = [];
  const log = pino({ level: 'warn' }, { write: (line) => logged.push(JSON.parse(line).msg) });
  onTestFinished(async () => {
    service.close();
    await Promise.all([store, ...runtimes].map((one) => one.close()));
  });
  const read = (runId: string) => store.ledger.read(runId);
  return {
    project,
    settings,
    store,
    service,
    logged,
    read,
    async open(mode?: 'serve') {
      runtimes.push(await openRuntime({ settings, tenant: 'default', log, mode }));
      return runtimes.at(-1);
    },
    define: (definition: object) => loadWorkflow(project.path(project.workflow('job', definition)), settings),
    /** Starts `reweave run` in a process of its own. */
    async launch(definition: object) {
      const owner = project.start('run', project.workflow('job', definition));
      const runs = () => store.database.query('SELECT "id" FROM "Run"');
      await expect.poll(runs).toHaveLength(1);
      return { owner, runId: (await runs())[0].id };
    },
    /** Stops it under the write lock, as one that was stopped in a commit would keep every other process from writing. */
    freeze: ({ child }: Running) =>
      store.database.writing(async () => {
        child.kill('SIGSTOP');
        await expect.poll(() => String(execFileSync('ps', ['-o', 'stat=', '-p', String(child.pid)]))).toMatch(/^\s*T/);
      }),
    async reach(runId: string, status: string) {
      await expect.poll(async () => (await read(runId)).head.status).toBe(status);
      return read(runId);
    },
  };
}

export function decision(escalationId: string, by = 'ada', rest = {}) {
  return { type: 'resolve', escalationId, decision: { by, action: 'APPROVE', ...rest } } as const;
}

export function claim({ tasks }, queue: string, waitMs = 20_000) {
  return tasks.claim({ queue, max: 10, waitMs, by: 'worker', signal: new AbortController().signal });
}
