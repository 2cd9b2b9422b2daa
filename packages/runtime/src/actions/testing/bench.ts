import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { CircuitBreakerRegistry } from '../../breakers/index.ts';
import { project } from '../../files/testing/project.ts';
import { createModels } from '../../providers/index.ts';
import { Files, openStore } from '../../store/index.ts';
import { loadWorkflow } from '../../workflows/index.ts';
import { CallThreads, createPerformer } from '../index.ts';
import { Stop } from '../stop.ts';

export const SECRET = 'hush "hush"/42+é';

/** A performer, and a workflow whose node `a` has these fields. What a method is given changes the job for that call. */
export async function bench(node, { files = {}, env = {}, config = {}, input = {}, head = {}, services = {} } = {}) {
  const folder = project({ 'reweave.yaml': config, ...files }, { TOKEN: SECRET, ...env });
  const settings = await folder.settings();
  const workflow = await loadWorkflow(
    folder.write('flow.json', { ...head, nodes: { a: node, other: { run: 'true' } } }),
    settings,
  );
  const groups = new Set();
  const track = (pid) => {
    groups.add(pid);
    return () => groups.delete(pid);
  };
  const models = createModels(settings, new CircuitBreakerRegistry());
  const strays = [];
  const threads = new CallThreads((description) => strays.push(description));
  onTestFinished(() => threads.close());
  // Most benches store no file, so the database is opened when the first does.
  let opening = null;
  const open = async () => {
    opening ??= openStore(settings, 'default');
    return (await opening).database;
  };
  onTestFinished(async () => (await opening)?.close());
  const database = {
    query: async (...args) => (await open()).query(...args),
    writing: async (work) => (await open()).writing(work),
  };
  const stored = new Files(database, settings.limits);
  const performer = createPerformer({ settings, files: stored, models, threads, children: { track }, ...services });
  const recorded = [];
  const recorder = { calling: async (call) => recorded.push(call), called: (_, result) => recorded.push(result) };
  const stop = new Stop();
  const assignment = { runId: 'run1', fence: 0, workflow, input, stop, recorder };
  const jobOf = ({ node: changes, ...rest } = {}) => ({
    ...{ needs: {}, addedNeeds: [], attempt: 1, key: 'a#1', draft: false, ...rest },
    node: { ...workflow.nodes[0], ...changes },
  });
  return {
    ...folder,
    ...{ performer, assignment, recorded, groups, strays, jobOf, stored },
    abort: (reason) => stop.abort(reason),
    perform: (job, command) =>
      performer.perform({ job: jobOf(job), skipModels: [], failover: true, ...command }, assignment),
    check: (output, job) => performer.check({ job: jobOf(job), output }, assignment),
    undo: (output, job) => performer.undo({ job: jobOf(job), output }, assignment),
  };
}

/** The outcome of one try at such a node. */
export async function outcomeOf(node, options) {
  return (await bench(node, options)).perform();
}

/** A server on loopback that notes its requests. */
export async function listen(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ method: request.method, url: request.url, headers: request.headers, body: await text(request) });
    answer(response, request);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}
