import { setTimeout as sleep } from 'node:timers/promises';
import { createClient } from 'graphql-ws';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { shop } from '../safety/shop.ts';
import { QUICK } from '../support/index.ts';
import { PATIENTLY, SLOTS, startKeyed, useCluster } from './cluster.ts';
import { call } from './witness.ts';

const ask = { llm: { models: ['openai/gpt-5'], prompt: 'Say something.' } };
const cluster = useCluster(
  {
    plain: { nodes: { work: call() } },
    crowd: { nodes: { work: call() } },
    approval: { onCrash: 'abort', nodes: { work: { ...call(), approve: true } } },
    deadline: {
      escalation: { timeout: '3s' },
      nodes: { first: { ...call(), undo: call('undo') }, work: { ...call(), needs: ['first'], approve: true } },
    },
    saga: {
      nodes: { first: { ...call(), undo: call('undo') }, work: { ...call(), needs: ['first'], idempotent: true } },
    },
    gated: {
      onCrash: 'abort',
      nodes: { work: { ...call(), idempotent: true, check: call('check') }, after: { ...call(), needs: ['work'] } },
    },
    outside: { nodes: { work: { worker: 'maths' } } },
    waiting: {
      nodes: {
        paid: { wait: { event: 'paid', key: '{{ input.order }}' } },
        task: { needs: ['paid'], worker: 'packers' },
        nap: { needs: ['task'], sleep: '5500ms' },
        packed: { needs: ['nap'], wait: { event: 'packed' } },
      },
    },
    fetching: { nodes: { get: { http: { url: '{{ input.url }}' }, retry: { tries: 1 } } } },
    lacking: { nodes: { rate: { value: 3 }, total: { call: './total.mjs#total' } } },
    asking: { nodes: { ask } },
    frugal: {
      budget: { tokens: 100 },
      nodes: { ask, pause: { ...call(), needs: ['ask'], approve: true }, again: { ...ask, needs: ['pause'] } },
    },
  },
  // A run is kept in memory once its timer is within `maxWait` or 5 s, which one slow commit would make true of `nap`.
  { breaker: { threshold: 3, cooldown: '1h' }, retry: { ...QUICK.retry, maxWait: '1s' } },
);

const total = `if (!needs.rate) throw Object.assign(new Error('no rate'), { blockedOn: 'rate' }); return 6;`;
cluster.project.write('workflows/total.mjs', `export function total({ needs }) { ${total} }`);

const pids = () => cluster.workers.map(({ child }) => child.pid);
const openEscalation = async (api, id) =>
  (await api.reach(id, 'PAUSED')).escalations.find(({ status }) => status === 'OPEN');

async function subscribe(api, query) {
  const client = createClient({
    url: `${api.url.replace('http', 'ws')}/graphql`,
    webSocketImpl: WebSocket,
    connectionParams: { authorization: `Bearer ${api.token}` },
  });
  onTestFinished(() => client.dispose());
  const heard = [];
  client.subscribe({ query }, { next: ({ data }) => heard.push(...Object.values(data)), error() {}, complete() {} });
  // Answered after the subscription has been taken up.
  await client.iterate({ query: '{ run(id: "none") { id } }' }).next();
  return heard;
}

test('a decision through one server wakes the run on a worker, and a subscriber on the other sees it', async () => {
  const [one, other] = cluster.apis;
  const id = await other.startRun('approval');
  const escalation = await openEscalation(one, id);
  const heard = await subscribe(other, 'subscription { runChanged { id status } }');
  await one.resolve({ id: escalation.id, action: 'APPROVE' });
  await expect.poll(() => heard).toContainEqual({ id, status: 'COMPLETED' });
  expect((await other.run(id)).output.work).toBeOneOf(pids());

  const workflow = ['workflow', 'result', '-o', 'json', '-w', `${cluster.taskQueue}/default/${id}`];
  expect(JSON.parse(await cluster.temporal.command(...workflow)).status).toBe('COMPLETED');
});

test('of two decisions at once, one wins', async () => {
  const id = await cluster.apis[0].startRun('approval');
  const escalation = await openEscalation(cluster.apis[0], id);
  const results = await Promise.allSettled(
    cluster.apis.map((api) => api.resolve({ id: escalation.id, action: 'APPROVE' })),
  );
  expect(results.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  await cluster.apis[0].reach(id, 'COMPLETED');
  expect(cluster.witness.of(id)).toHaveLength(1);
});

test('one idempotency key gives one run, through either server', async () => {
  const ids = await Promise.all([0, 1, 0, 1, 0, 1].map((place) => startKeyed(cluster.apis[place], 'plain', 'once')));
  expect(new Set(ids).size).toBe(1);
  await cluster.apis[0].reach(ids[0], 'COMPLETED');
  expect(cluster.witness.of(ids[0])).toHaveLength(1);
});

test('a request reaches a run that a worker is driving', async () => {
  const { apis, witness } = cluster;
  const id = await apis[0].startRun('saga', { hold: 'work' });
  const { pid } = await vi.waitUntil(() => witness.of(id, 'work')[0], PATIENTLY);
  await apis[1].ask('mutation($id: ID!) { cancelRun(id: $id) { id } }', { id });
  await apis[0].reach(id, 'CANCELLED');
  expect(witness.of(id, 'undo')).toMatchObject([{ pid }]);
});

test('a deadline fires with nobody asking, and a worker compensates', async () => {
  const id = await cluster.apis[0].startRun('deadline');
  await cluster.apis[1].reach(id, 'FAILED');
  expect(cluster.witness.of(id, 'undo')).toMatchObject([{ pid: expect.toBeOneOf(pids()) }]);
});

test('a supplied output is checked, and a server that dies over it leaves the run as it was', async () => {
  const { apis, witness, project } = cluster;
  const id = await apis[0].startRun('gated', { hold: 'check' });
  const supply = async (api, output) =>
    api.resolve({ id: (await openEscalation(api, id)).id, action: 'PROVIDE_OUTPUT', output });
  await expect(supply(apis[0], 'bad')).rejects.toThrow('does not pass the gate');
  const dying = supply(apis[0], 'good').catch(() => 'no answer');
  await vi.waitUntil(() => witness.of(id, 'check')[0], PATIENTLY);
  await apis[0].stop('SIGKILL');
  expect(await dying).toBe('no answer');
  witness.release();
  [apis[0]] = await Promise.all([project.serve(), supply(apis[1], 'good')]);
  expect((await apis[1].reach(id, 'COMPLETED')).output.after).toBeOneOf(pids());
});

test("an outside worker's task is claimed through one server and completed through the other", async () => {
  const [one, other] = cluster.apis;
  const id = await one.startRun('outside');
  const { claimTasks } = await one.ask('mutation { claimTasks(queue: "maths", waitMs: 30000) { token } }');
  await other.ask('mutation($token: String!) { completeTask(token: $token, output: 49) }', claimTasks[0]);
  expect((await one.reach(id, 'COMPLETED')).output).toEqual({ work: 49 });
});

test('what a run has spent counts against its budget after a change of hands', async () => {
  const { apis, models } = cluster;
  onTestFinished(models.interfere(() => ({ usage: { input: 90, output: 30 } })));
  const before = models.calls.length;
  const id = await apis[0].startRun('frugal');
  await apis[1].resolve({ id: (await openEscalation(apis[1], id)).id, action: 'APPROVE' });
  expect(await openEscalation(apis[0], id)).toMatchObject({ nodeId: 'again', kind: 'BUDGET' });
  expect(models.calls.length - before).toBe(1);
});

test('an open breaker holds on every worker, one probe tests it, and the parked runs go on', async () => {
  const { apis, models } = cluster;
  const id = 'provider:openai';
  const startSome = (length) => Promise.all(Array.from({ length }, (_, place) => apis[place % 2].startRun('asking')));
  const reach = (ids, status) => Promise.all(ids.map((runId) => apis[0].reach(runId, status)));
  models.break('openai', 'overload');
  const parked = await startSome(3);
  await reach(parked, 'PAUSED');
  await expect.poll(() => apis[1].breakerStates(id)).toEqual(['OPEN']);
  models.mend('openai');
  const before = models.calls.length;
  parked.push(...(await startSome(6)));
  await reach(parked, 'PAUSED');
  expect(models.calls).toHaveLength(before);

  let answer = () => {};
  const answered = new Promise<undefined>((resolve) => {
    answer = () => resolve(undefined);
  });
  onTestFinished(models.interfere(() => answered));
  await apis[0].ask('mutation($id: ID!) { setBreaker(id: $id, state: HALF_OPEN, reason: "Try it.") { id } }', { id });
  // More than two workers have slots for.
  const eager = await startSome(18);
  await expect.poll(() => models.calls.length).toBeGreaterThan(before);
  const queued = 'SELECT "id" FROM "Run" WHERE "status" = \'EXECUTING\' AND "ownerId" IS NULL';
  await expect.poll(() => cluster.sql(queued)).toEqual([]);
  await sleep(1000);
  expect(models.calls).toHaveLength(before + 1);
  answer();
  await reach([...parked, ...eager], 'COMPLETED');
  await expect.poll(() => apis[1].breakerStates(id)).toEqual(['OPEN', 'HALF_OPEN', 'CLOSED']);
});

test('`reweave run` hands its run to a worker, for a tenant that is new too', async () => {
  const { code, value } = await cluster.project.json('run', 'workflows/plain.yaml', '--tenant', 'acme');
  expect([code, value.output.work]).toEqual([0, expect.toBeOneOf(pids())]);
});

test('`reweave recover` gives Temporal a run whose workflow it has lost', async () => {
  const { apis, witness, temporal, project, workers } = cluster;
  const id = await apis[0].startRun('saga', { hold: 'work' });
  const { pid } = await vi.waitUntil(() => witness.of(id, 'work')[0], PATIENTLY);
  await temporal.command('workflow', 'terminate', '-w', `${cluster.taskQueue}/default/${id}`);
  const [victim] = workers.splice(pids().indexOf(pid), 1);
  await victim.stop('SIGKILL');
  witness.release();
  expect(await project.json('recover')).toMatchObject({ code: 0, value: { runs: [{ id, status: 'COMPLETED' }] } });
  expect(witness.of(id).map(({ step }) => step)).toEqual(['first', 'work', 'work']);
});

test('a released run is woken by its event, its task and its timer, and keeps an early event', async () => {
  const [one, two] = cluster.apis;
  const [id, other] = [await one.startRun('waiting', { order: 7 }), await one.startRun('waiting', { order: 8 })];
  const row = async (runId) => (await cluster.sql(`SELECT * FROM "Run" WHERE "id" = '${runId}'`))[0];
  const released = (runId, doneCount) =>
    expect.poll(() => row(runId), PATIENTLY).toMatchObject({ status: 'WAITING', ownerId: null, doneCount });
  const send = (input) => two.ask('mutation($input: SendEventInput!) { sendEvent(input: $input) }', { input });
  await Promise.all([released(id, 0), released(other, 0)]);
  const packed = { name: 'packed', data: { boxes: 2 }, idempotencyKey: 'once' };
  expect([await send(packed), await send(packed)]).toEqual([{ sendEvent: true }, { sendEvent: false }]);
  await send({ name: 'paid', key: '7' });
  await released(id, 1);
  const { claimTasks } = await one.ask('mutation { claimTasks(queue: "packers", waitMs: 30000) { token } }');
  await two.ask('mutation($token: String!) { completeTask(token: $token) }', claimTasks[0]);
  await released(id, 2);
  await expect.poll(() => one.run(id), PATIENTLY).toMatchObject({ output: { packed: { boxes: 2 } } });
  await two.ask('mutation($id: ID!) { cancelRun(id: $id) { id } }', { id: other });
  await one.reach(other, 'CANCELLED');
});

test('a server probes a service that is down, and a worker finishes the run', async () => {
  const statuses = [502, 502];
  const { url } = await shop(() => statuses.shift() ?? 200);
  const [api] = cluster.apis;
  const { escalations } = await api.reach(await api.startRun('fetching', { url }), 'COMPLETED');
  expect([statuses, escalations]).toMatchObject([[], [{ status: 'RESOLVED' }]]);
});

test('a repair that the workers keep making is suggested', async () => {
  const [api, other] = cluster.apis;
  await Promise.all([1, 2, 3].map(async () => api.reach(await api.startRun('lacking'), 'COMPLETED')));
  expect(await other.ask('{ suggestions(workflow: "lacking") { kind evidence } }')).toEqual({
    suggestions: [{ kind: 'EDGE', evidence: 'Needed the output of `rate` in 3 of 3 runs.' }],
  });
});

test('a recall is redone, and its run then run again, by the workers, on the edited file', async () => {
  const { project, apis } = cluster;
  const edit = (text) => project.workflow('edited', { nodes: { say: { run: ['echo', text], idempotent: true } } });
  const id = (await project.json('run', edit('old'))).value.id;
  const selection = ['recall', 'edited', 'say', '--runs', id];
  const { plan } = (await project.json(...selection)).value;
  const recall = (await project.json(...selection, '--confirm', plan, '--reason', 'It is old.')).value;
  edit('new');
  await apis[0].ask('mutation($id: ID!) { redoRecall(id: $id) { id } }', { id: recall.id });
  await expect.poll(async () => (await apis[1].run(id)).output, PATIENTLY).toEqual({ say: 'new' });
  edit('newer');
  const { rerun } = await apis[1].ask('mutation($id: ID!) { rerun(runId: $id, from: "say") { id } }', { id });
  expect((await apis[0].reach(rerun.id, 'COMPLETED')).output).toEqual({ say: 'newer' });
});

test("a workflow that holds every slot, with more in Temporal's queue, keeps out no other workflow or tenant", async () => {
  const [api] = cluster.apis;
  const slots = SLOTS * cluster.workers.length;
  const token = await cluster.project.token('admin', '--tenant', 'small');
  const crowd = await Promise.all(Array.from({ length: slots + 4 }, () => api.startRun('crowd', { hold: 'work' })));
  const begun = () => crowd.filter((id) => cluster.witness.of(id).length > 0);
  await expect.poll(() => begun().length, PATIENTLY).toBeGreaterThanOrEqual(slots);
  const { startRun } = await api.ask('mutation { startRun(input: { workflow: "crowd" }) { id } }', {}, token);
  for (const id of [await api.startRun('plain'), startRun.id])
    await expect.poll(() => cluster.witness.of(id), PATIENTLY).toHaveLength(1);
  expect(begun().length).toBeLessThan(crowd.length);
  const releaseAll = () => {
    cluster.witness.release();
    return begun().length;
  };
  await expect.poll(releaseAll, PATIENTLY).toBe(crowd.length);
  for (const id of crowd) await api.reach(id, 'COMPLETED');
  expect(crowd.flatMap((id) => cluster.witness.of(id))).toHaveLength(crowd.length);
});
