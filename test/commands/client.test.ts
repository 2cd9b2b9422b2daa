import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { served } from '../../apps/api/src/testing/served.ts';
import { createClient } from '../../apps/cli/src/client/create-client.ts';
import { createRuntime } from '../../apps/cli/src/library.ts';
import { scratchProject } from '../support/index.ts';
import { expectRefusal } from './steps.ts';

const LONG = '12345678901234567890';
const REFUND = {
  title: 'Refund {{ input.order }}',
  nodes: { pay: { run: ['echo', 'paid {{ with.amount }}'], with: { amount: 9 }, approve: { edit: ['amount'] } } },
};
const LOAD = { nodes: { read: { run: ['cat', 'rates.txt'], idempotent: true } } };
const PAID = { nodes: { paid: { wait: { event: 'paid', key: 7 } } } };
/** It reports the doubt itself, as a timeout that passes before the program has started leaves none. */
const UNSURE = { nodes: { pay: { run: `echo '{"failure": {"kind": "OUTCOME_UNKNOWN"}}'; exit 1` } } };
const files = {
  'workflows/unsure.json': UNSURE,
  'workflows/refund.json': REFUND,
  'workflows/load.json': LOAD,
  'workflows/paid.json': PAID,
};

async function locally() {
  const project = scratchProject(files);
  const start = async (name, input = {}) =>
    (await project.json('run', `workflows/${name}.json`, '--input', JSON.stringify(input))).value.id;
  return { start, write: (name, text) => project.write(name, text), project, where: [], by: 'command line' };
}

async function remotely() {
  const api = await served({ files });
  const project = scratchProject();
  project.env.REWEAVE_TOKEN = await api.token('OPERATOR', { name: 'on-call' });
  const start = async (name, input = {}) => (await api.reach(await api.start(name, input), 'PAUSED')).id;
  return { start, write: api.write, project, where: ['--url', api.server.url], by: 'on-call' };
}

describe.each([
  ['on the data', locally],
  ['on a server', remotely],
])('%s', (_, open) => {
  test('a run is found, and approved with an edit', async () => {
    const { start, project, where, by } = await open();
    const id = await start('refund', { order: 'A-7042' });
    const other = await start('refund', { order: 'B-1' });
    const found = await project.json('runs', '--search', 'a-70', '--status', 'paused', ...where);
    expect(found.value).toMatchObject({ runs: [{ id, title: 'Refund A-7042' }], more: false });

    const { escalations } = (await project.json('inbox', ...where)).value;
    const waiting = escalations.find(({ runId }) => runId === id).id;
    expectRefusal(
      await project.exec('decide', waiting, 'reject', '--with', '{}', ...where),
      /--with goes with approve/,
    );
    const decided = await project.json('decide', waiting, 'approve', '--with', '{"amount": 5}', ...where);
    expect(decided).toMatchObject({ code: 0, value: { output: { pay: 'paid 5' }, escalations: [{ resolvedBy: by }] } });

    const cancelled = await project.json('cancel', other, '--reason', 'Twice.', ...where);
    expect(cancelled).toMatchObject({ code: 0, value: { status: 'CANCELLED' } });
  });

  test('a dead letter is replayed until its run ends or waits for an event, and one is dismissed', async () => {
    const { start, write, project, where } = await open();
    const letters = [];
    for (const n of [1, 2]) {
      await start('load', { n });
      const [{ id }] = (await project.json('inbox', ...where)).value.escalations;
      const aborted = await project.exec('decide', id, 'abort', ...where);
      expect(aborted.code).toBe(1);
      letters.push(/Dead letters\n {2}(\S+):/.exec(aborted.stdout)[1]);
    }
    write('workflows/rates.txt', '0.92');
    const replayed = await project.json('replay', letters[0], ...where);
    expect(replayed).toMatchObject({ code: 0, value: { succeeded: 1, items: [{ status: 'SUCCEEDED' }] } });
    // Long enough for the run to be released, so that with no server the command must take it up again.
    const nap = { sleep: where.length > 0 ? '1ms' : '5500ms' };
    write('workflows/load.json', JSON.stringify({ nodes: { nap, paid: { ...PAID.nodes.paid, needs: 'nap' } } }));
    const waiting = await project.json('replay', letters[1], ...where);
    expect(waiting).toMatchObject({ code: 3, value: { running: 1, waiting: 0, items: [{ status: 'RUNNING' }] } });
    expect((await project.json('dismiss', letters[1], '--reason', 'Old.', ...where)).value).toEqual({ dismissed: 1 });
  });
});

test('`replay` previews, and repeats an action of unknown outcome only with --yes', async () => {
  const api = await served({ files });
  const project = scratchProject();
  project.env.REWEAVE_TOKEN = api.admin;
  const paused = await api.reach(await api.start('unsure'), 'PAUSED');
  await api.resolve({ id: paused.escalations[0].id, action: 'ABORT' });
  await api.reach(paused.id, 'FAILED');
  const [letter] = await api.ask('{ deadLetterIds }');
  const replay = ['replay', letter, '--url', api.server.url];

  const preview = await project.json(...replay, '--preview');
  expect(preview).toMatchObject({ code: 0, value: { unknownOutcomes: 1, items: [{ rerunNodeIds: ['pay'] }] } });
  expectRefusal(await project.exec(...replay), /add --yes/);
  expect(await api.ask('{ runs { totalCount } }')).toEqual({ totalCount: 1 });
  expect(await project.json(...replay, '--yes')).toMatchObject({ code: 3, value: { total: 1, waiting: 1 } });
});

test('`replay` prints the outcomes of every page', async () => {
  const project = scratchProject({ 'reweave.yaml': { limits: { pageSize: 2 } } });
  const runtime = await createRuntime({ directory: project.directory });
  const ids = [];
  for (const message of ['a', 'b', 'c'])
    ids.push((await runtime.deadLetters.enqueue({ category: 'TOOL', mode: 'UNKNOWN', message })).id);
  await runtime.close();
  expect((await project.json('replay', ...ids)).value.items).toMatchObject(Array(3).fill({ status: 'SKIPPED' }));
});

test('`decide` and the client wait on a server while a step outwaits its service', async () => {
  let isUp = false;
  const service = createServer((_, response) => response.writeHead(isUp ? 200 : 503).end());
  await once(service.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => service.close().closeAllConnections());
  const fetch = { needs: 'ask', http: { url: `http://127.0.0.1:${service.address().port}`, method: 'GET' } };
  const api = await served({
    files: { 'workflows/flaky.json': { nodes: { ask: { value: 1, approve: true }, fetch } } },
    config: { breaker: { cooldown: '200ms' } },
  });
  const { runs } = createClient({ url: api.server.url, token: api.admin });
  const { id, escalations } = await runs.wait(await runs.start('flaky'));
  const project = scratchProject();
  project.env.REWEAVE_TOKEN = api.admin;

  const decided = project.exec('decide', escalations[0].id, 'approve', '--url', api.server.url);
  const read = () => api.ask('query($id: ID!) { run(id: $id) { status atRest escalations { parked } } }', { id });
  await expect
    .poll(read)
    .toEqual({ status: 'PAUSED', atRest: false, escalations: [{ parked: false }, { parked: true }] });
  await expect(runs.wait(id, { signal: AbortSignal.timeout(500) })).rejects.toThrow(/abort/);
  isUp = true;
  expect((await decided).code).toBe(0);
});

test('a server says when a run waits for the program that has its functions', async () => {
  const api = await served();
  const shop = { name: 'shop', nodes: { charge: { call: () => 'charged', approve: true } } };
  const program = await createRuntime({ directory: api.directory });
  const { id, escalations } = await program.runs.wait(await program.runs.start(shop));
  await program.close();
  const read = () => api.ask('query($id: ID!) { run(id: $id) { status awaitsProgram } }', { id });
  expect(await read()).toEqual({ status: 'PAUSED', awaitsProgram: false });

  await api.resolve({ id: escalations[0].id, action: 'APPROVE' });
  await expect.poll(read).toMatchObject({ awaitsProgram: true });
  const restarted = await createRuntime({ directory: api.directory, workflows: [shop] });
  onTestFinished(restarted.close);
  await expect.poll(read).toMatchObject({ status: 'COMPLETED', awaitsProgram: false });
});

test('`show` prints the same from a server as from its data', async () => {
  const api = await served({ files });
  const project = scratchProject();
  project.env.REWEAVE_TOKEN = await api.token('VIEWER');
  const started = await api.request('/graphql', {
    body: `{"query": "mutation { startRun(input: { workflow: \\"load\\", input: { id: ${LONG} } }) { id } }"}`,
  });
  const { id } = await api.reach((await started.json()).data.startRun.id, 'PAUSED');
  const places = [
    ['--url', `${api.server.url}/graphql`],
    ['--data', api.settings.dataDirectory],
  ];
  const [remote, local] = await Promise.all(places.map((where) => project.json('show', id, ...where)));
  expect(remote.value).toEqual(local.value);
  expect(remote.stdout).toContain(`"id":${LONG}`);

  expectRefusal(await project.exec('cancel', id, ...places[0]), /OPERATOR/);
  expectRefusal(await project.exec('runs', ...places.flat()), /Leave out/);
});

test('`show` lists every dead letter of a run on a server', async () => {
  const api = await served({ files, config: { limits: { pageSize: 1 } } });
  const project = scratchProject();
  project.env.REWEAVE_TOKEN = api.admin;
  const { id, escalations } = await api.reach(await api.start('unsure'), 'PAUSED');
  await api.resolve({ id: escalations[0].id, action: 'ABORT' });
  await api.reach(id, 'FAILED');
  const first = await api.store.db.deadLetter.findFirst();
  const record = JSON.stringify({ ...JSON.parse(first.record), id: 'second' });
  await api.store.db.deadLetter.create({ data: { ...first, id: 'second', at: first.at + 1, record } });
  const { stdout } = await project.exec('show', id, '--url', api.server.url);
  expect(stdout).toMatch(new RegExp(`Dead letters\n  ${first.id}: .*\n  second: `));
});

test('the client starts, waits, sends and decides', async () => {
  const api = await served({ files });
  const { runs, events, escalations } = createClient({ url: api.server.url, token: await api.token('OPERATOR') });

  const paid = await runs.start('paid');
  expect((await runs.wait(paid, { until: ['WAITING'] })).status).toBe('WAITING');
  await expect(runs.wait(paid, { signal: AbortSignal.abort() })).rejects.toThrow(/abort/);
  expect(await events.send('paid', { key: 7, data: BigInt(LONG) })).toBe(true);
  expect((await runs.wait(paid)).output).toEqual({ paid: LONG });

  const ids = await Promise.all(Array.from({ length: 21 }, (_, order) => runs.start('refund', { input: { order } })));
  await expect.poll(async () => (await escalations.list()).map(({ runId }) => runId).sort()).toEqual(ids.toSorted());
  await escalations.resolve((await runs.wait(ids[0])).escalations[0].id, { action: 'APPROVE' });
  expect((await runs.wait(ids[0])).status).toBe('COMPLETED');
  expect(await runs.list({ status: ['PAUSED'], limit: 100 })).toHaveLength(20);
  expect(await runs.get('none')).toBeUndefined();
});

test('the client reads a run too large for one answer, and lists within any `pageSize`', async () => {
  const copy = { value: '{{ input.text }}' };
  const nodes = Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`copy${n}`, copy]));
  const api = await served({
    files: { ...files, 'workflows/bulky.json': { nodes, output: 'done' } },
    config: { limits: { valueBytes: 10_000, pageSize: 1 } },
  });
  const { runs, escalations } = createClient({ url: api.server.url, token: api.admin });
  const run = await runs.wait(await runs.start('bulky', { input: { text: 'x'.repeat(9000) } }));
  expect(run.nodes.map(({ id }) => id)).toEqual(Object.keys(nodes));
  expect(await runs.get(run.id)).toEqual(run);

  await runs.wait(await runs.start('refund', { input: { order: 1 } }));
  expect([(await runs.list()).length, (await escalations.list()).length]).toEqual([2, 1]);
});

test('`runs` lists a run whose output no answer can hold', async () => {
  const nodes = { copies: { each: '{{ input.items }}', value: '{{ input.text }}' } };
  const api = await served({ files: { 'workflows/vast.json': { nodes } }, config: { limits: { valueBytes: 10_000 } } });
  const project = scratchProject();
  project.env.REWEAVE_TOKEN = api.admin;
  const id = await api.start('vast', { text: 'x'.repeat(9000), items: [...Array(20).keys()] });
  const listed = async () => (await project.exec('runs', '--url', api.server.url)).stdout;
  await expect.poll(listed).toMatch(new RegExp(`${id} +vast +completed`));
  expect((await project.json('runs', '--url', api.server.url)).value.error.code).toBe('LIMIT_EXCEEDED');
});

test('a signal ends a wait whose request has no answer', async () => {
  const stop = new AbortController();
  const silent = createServer(() => stop.abort(new Error('Enough.')));
  await once(silent.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => silent.close().closeAllConnections());
  const { runs } = createClient({ url: `http://127.0.0.1:${silent.address().port}`, token: 'token' });
  await expect(runs.wait('any', { signal: stop.signal })).rejects.toThrow('Enough.');
});

test("a proxy's timeout is no refusal", async () => {
  const proxy = createServer((_, response) => response.writeHead(408).end());
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => proxy.close().closeAllConnections());
  const { runs } = createClient({ url: `http://127.0.0.1:${proxy.address().port}`, token: 'token' });
  await expect(runs.get('any')).rejects.toMatchObject({ code: 'UNAVAILABLE' });
});

test('the client names what is wrong with its address or its token', async () => {
  const api = await served();
  const list = async (url, token = 'wrong') => createClient({ url, token }).runs.list();
  await expect(list('localhost:4000')).rejects.toThrow(/in the form http:/);
  await expect(list(api.server.url, '')).rejects.toThrow(/REWEAVE_TOKEN/);
  await expect(list(api.server.url)).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
  await expect(list(`${api.server.url}/runs`)).rejects.toThrow(/nothing at this address/);
  await api.server.close();
  await expect(list(api.server.url)).rejects.toMatchObject({ code: 'UNAVAILABLE' });
});
