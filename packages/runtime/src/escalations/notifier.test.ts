import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { pino } from 'pino';
import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished, test } from 'vitest';
import { loadSettings } from '../settings/index.ts';
import { scratchDirectory, scratchStore } from '../store/testing/scratch-store.ts';
import { assignIncident, openNotifier } from './index.ts';

const SECRET = `whsec_${Buffer.from('a key that only this test knows!').toString('base64')}`;

async function setUp(entries = [{}], statuses = [], headers = {}) {
  const received = [];
  const receiver = createServer(async (request, response) => {
    const body = await text(request);
    received.push({ path: request.url, headers: request.headers, body, ...JSON.parse(body) });
    response.writeHead(statuses.shift() ?? 200, { location: '/elsewhere', ...headers }).end();
  });
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void receiver.close());
  const base = `http://127.0.0.1:${receiver.address().port}`;
  const notify = entries.map(({ path = '/hook', ...entry }) => ({ url: base + path, ...entry }));
  const env = { SIGNING: SECRET, BROKEN: 'not base64!', HOOK: 'private-path' };
  const settings = await loadSettings({
    directory: scratchDirectory(),
    config: { notify, retry: { delay: '10m' } },
    env,
  });
  const logs = [];
  const log = pino({}, { write: (line) => logs.push(line) });
  const store = await scratchStore(settings);
  const server = async () =>
    openNotifier({ tenant: 'default', settings, log, store: await scratchStore(settings) }, 'http://console.test');

  let count = 0;
  const escalate = ({ incidentId = 'outage', audience = 'INFRASTRUCTURE', summary = 'It is down.' } = {}) => {
    const runId = `run${++count}`;
    const shared = {
      id: `${runId}.e1`,
      nodeId: 'ask',
      kind: 'FAILURE',
      status: 'OPEN',
      audience,
      incidentId,
      openedAt: Date.now(),
      reminders: 0,
    };
    const record = JSON.stringify({ ...shared, summary });
    return store.db.escalation.create({
      data: { ...shared, runId, number: 1, workflow: 'flow', parked: false, record, checksum: '' },
    });
  };
  return { store, server, escalate, received, logs };
}

test('an incident is one signed notification while it stays open, however many servers see it', async () => {
  const { server, escalate, received } = await setUp([{ secretEnv: 'SIGNING' }]);
  const servers = await Promise.all([server(), server(), server()]);
  for (let run = 0; run < 40; run += 1) await escalate();
  await Promise.all(servers.map((notifier) => notifier.flush()));
  await escalate();
  await servers[0].flush();
  expect(received).toHaveLength(1);
  expect(new Webhook(SECRET).verify(received[0].body, received[0].headers)).toMatchObject({
    type: 'incident.opened',
    data: { runCount: 40, summary: 'It is down.', url: 'http://console.test/inbox/?incident=outage' },
  });
});

test('an incident that reopens within the hour is the same one, however often it does', async () => {
  const { store, server, escalate, received } = await setUp();
  const notifier = await server();
  for (const closedAgoMs of [0, 59 * 60_000, 0]) {
    await store.db.escalation.updateMany({ data: { status: 'RESOLVED', closedAt: Date.now() - closedAgoMs } });
    await escalate();
    if (received.length === 0) await assignIncident(store, 'outage', 'ana');
    await notifier.flush();
  }
  expect([received.length, (await store.db.incident.findFirst()).assignee]).toEqual([1, 'ana']);
});

test('nobody is told of an incident while it is outwaited, and one that passed in silence hides no later one', async () => {
  const { store, server, escalate, received } = await setUp();
  const notifier = await server();
  await escalate();
  await store.db.escalation.updateMany({ data: { quietUntil: Date.now() + 600_000 } });
  await notifier.flush();
  expect(received).toEqual([]);
  await store.db.escalation.updateMany({ data: { status: 'RESOLVED', closedAt: Date.now() } });
  await escalate();
  await notifier.flush();
  expect(received.map(({ data }) => data.runId)).toEqual(['run2']);
});

test('an incident that comes back after an hour is announced again, and nobody has it', async () => {
  const { store, server, escalate, received } = await setUp();
  const notifier = await server();
  await escalate();
  await assignIncident(store, 'outage', 'ana');
  await notifier.flush();
  expect((await store.db.incident.findFirst()).assignee).toBe('ana');
  await store.db.escalation.updateMany({ data: { status: 'RESOLVED', closedAt: Date.now() - 61 * 60_000 } });
  await escalate();
  await notifier.flush();
  expect(received.map(({ data }) => data.runId)).toEqual(['run1', 'run2']);
  expect((await store.db.incident.findFirst()).assignee).toBeNull();
});

test('deadlines that pass one after another make one reminder a round', async () => {
  const { store, server, escalate, received } = await setUp();
  const notifier = await server();
  const rows = [await escalate(), await escalate(), await escalate()];
  await notifier.flush();
  for (const reminders of [1, 2]) {
    for (const { id } of rows) {
      await store.db.escalation.update({ where: { id }, data: { reminders } });
      await notifier.flush();
    }
  }
  expect(received.map(({ type }) => type)).toEqual(['incident.opened', 'incident.reminder', 'incident.reminder']);
});

test('each receiver hears of its own audiences', async () => {
  const { server, escalate, received } = await setUp([
    { path: '/sre', audience: ['INFRASTRUCTURE'] },
    { path: '/all' },
  ]);
  await escalate();
  await escalate({ incidentId: 'review', audience: 'HUMAN' });
  await (await server()).flush();
  expect(received.map(({ path, data }) => `${path} ${data.incidentId}`).sort()).toEqual([
    '/all outage',
    '/all review',
    '/sre outage',
  ]);
});

test('error text cannot mention, link or overflow in Slack', async () => {
  const { server, escalate, received } = await setUp([{ format: 'slack' }]);
  await escalate({ summary: `<!channel> <https://other.test|click> ${'&'.repeat(5000)}` });
  await (await server()).flush();
  const [{ body, blocks }] = received;
  expect(new Set(body.match(/<[^>]*>/g))).toEqual(
    new Set(['<http://console.test/inbox/?incident=outage|Open the incident>']),
  );
  expect(blocks[0].text).toMatchObject({ type: 'plain_text', text: expect.stringContaining('&lt;!channel&gt;') });
  expect(blocks[0].text.text.length).toBeLessThanOrEqual(3000);
});

test('a receiver that asks for a wait by date gets it', async () => {
  const until = new Date(Date.now() + 30 * 60_000).toUTCString();
  const { store, server, escalate } = await setUp([{}], [429], { 'retry-after': until });
  await escalate();
  await (await server()).flush();
  expect((await store.db.notification.findFirst()).dueAt).toBeGreaterThanOrEqual(Date.parse(until));
});

test('a refused notification is sent again under its id, after a restart too, and its URL is never kept', async () => {
  const { store, server, escalate, received, logs } = await setUp([{ path: '/{{ secrets.HOOK }}' }], [500, 307]);
  await escalate();
  await (await server()).flush();
  await (await server()).flush();
  expect(received).toHaveLength(1);
  expect(JSON.stringify([await store.db.notification.findMany(), logs])).not.toContain('private-path');
  for (const _ of [1, 2]) {
    await store.db.notification.updateMany({ data: { dueAt: 0 } });
    await (await server()).flush();
  }
  expect(received.map(({ path, headers }) => [path, headers['webhook-id']])).toEqual(
    Array(3).fill(['/private-path', received[0].headers['webhook-id']]),
  );
  expect(await store.db.notification.count()).toBe(0);
});

test.each(['BROKEN', 'UNSET'])('the signing secret %s is refused at the start', async (secretEnv) => {
  await expect(setUp([{ secretEnv }]).then(({ server }) => server())).rejects.toThrow(secretEnv);
});
