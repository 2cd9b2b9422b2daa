import { describe, expect, test } from 'vitest';
import { served } from '../../apps/api/src/testing/served.ts';
import { createClient } from '../../apps/cli/src/client/create-client.ts';
import { scratchProject } from '../support/index.ts';
import { expectRefusal } from './steps.ts';

const LONG = '12345678901234567890';
const REFUND = {
  title: 'Refund {{ input.order }}',
  nodes: { pay: { run: ['echo', 'paid {{ with.amount }}'], with: { amount: 9 }, approve: { edit: ['amount'] } } },
};
const LOAD = { nodes: { read: { run: ['cat', 'rates.txt'], idempotent: true } } };
const PAID = { nodes: { paid: { wait: { event: 'paid', key: 7 } } } };
const files = { 'workflows/refund.json': REFUND, 'workflows/load.json': LOAD, 'workflows/paid.json': PAID };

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

  test('a dead letter is replayed, and one is dismissed', async () => {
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
    expect((await project.json('dismiss', letters[1], '--reason', 'Old.', ...where)).value).toEqual({ dismissed: 1 });
  });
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
