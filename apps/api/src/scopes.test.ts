import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { createToken } from '@reweave/runtime';
import { getNamedType, getNullableType, isInputObjectType, isListType } from 'graphql';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { checkScope, WHOLE_TENANT } from './guards/scoping.ts';
import { createSchema } from './schema/index.ts';
import { makeHistory } from './testing/history.ts';
import { everyField, operationFor, rootFields } from './testing/operations.ts';
import { codeOf, type Served, serve, served } from './testing/served.ts';

const fields = rootFields(createSchema());
const scoped = fields.filter(({ field }) => field.extensions.scoping !== WHOLE_TENANT.scoping);
const waits = { nodes: { paid: { wait: { event: 'paid' } } } };
const parks = { nodes: { ask: { llm: { prompt: 'Hi', models: ['down/one'] } } } };
const FILES = {
  'workflows/broken.json': '{',
  'workflows/idle.json': { nodes: { one: { value: 1 } } },
  'workflows/waits.json': waits,
  'workflows/waits-too.json': waits,
  'workflows/parks.json': parks,
  'workflows/parks-too.json': parks,
};

/** A provider that is down. */
const down = createServer((_, response) => response.writeHead(500).end());
let api: Served;
let ids: Record<string, string>;
let limited: string;
/** The same token, of a tenant that holds nothing. */
let stranger: string;

async function tokenFor(workflows, { tenant = 'default', name = crypto.randomUUID(), ...more } = {}) {
  const { store } = await api.server.runtimeOf(tenant);
  return (await createToken(store, tenant, { name, role: 'ADMIN', by: 'test', workflows, ...more })).secret;
}

beforeAll(async () => {
  await once(down.listen(0, '127.0.0.1'), 'listening');
  const providers = { down: { type: 'openai-compatible', baseUrl: `http://127.0.0.1:${down.address().port}/v1` } };
  api = await serve({
    files: FILES,
    config: { providers, limits: { queryCost: 1e12, queryDepth: 30, requestsPerMinute: 1e6 } },
  });
  ids = await makeHistory(api);
  limited = await tokenFor(['idle'], { name: 'limited' });
  stranger = await tokenFor(['idle'], { name: 'limited', tenant: 'empty' });
});
afterAll(async () => {
  await api.close();
  down.close();
});

async function send(kind, [query, variables], bearer) {
  if (kind !== 'subscription') return api.post(query, variables, bearer);
  const { values, errors, stop } = await api.subscribe(query, variables, bearer);
  stop();
  return errors.length > 0 ? { errors } : { data: { values } };
}

const NAMES_A_RECORD = /^(ids?|token|\w+Ids?)$/;

/** Requests that ask for everything, for each other workflow, and for each of their records wherever an id may go. */
function* attemptsOn(field) {
  const inputs = field.args.flatMap((arg) => {
    const type = getNamedType(arg.type);
    return isInputObjectType(type) ? Object.values(type.getFields()) : [arg];
  });
  const filled = (slots, value) =>
    Object.fromEntries(slots.map(({ name, type }) => [name, isListType(getNullableType(type)) ? [value] : value]));
  const forIds = inputs.filter(({ name }) => NAMES_A_RECORD.test(name));
  const forNames = inputs.filter(({ name }) => ['workflow', 'name'].includes(name));
  yield { queue: 'maths' };
  if (forNames.length > 0) yield filled(forNames, 'breakable');
  if (forIds.length > 0) for (const id of new Set(Object.values(ids))) yield filled(forIds, id);
}

const gist = ({ data, errors }) =>
  JSON.stringify({ data, errors: errors?.map(({ message, extensions }) => [extensions.code, message]) })
    .replaceAll(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, 'TIME')
    .replace('"tenant":"empty"', '"tenant":"default"');

test('every root field declares how it is scoped, and one that did not would be refused', async () => {
  const all = rootFields(createSchema({ providers: () => [], setBroken() {} }));
  expect(all.filter(({ field }) => !field.extensions.scoping).map(({ name }) => name)).toEqual([]);
  await expect(checkScope({ name: 'new', extensions: {} }, {}, {})).rejects.toMatchObject({ code: 'FORBIDDEN' });
});

describe('a token that is limited to another workflow', () => {
  test.each(fields)('gets from $name what it would if the tenant were empty', async ({ kind, field }) => {
    for (const values of attemptsOn(field)) {
      const [query, variables] = operationFor(kind, field, values, everyField(field.type));
      if (field.args.some(({ name }) => name === 'filter') && !variables.ids) {
        const known = getNamedType(field.args.find(({ name }) => name === 'filter').type).getFields();
        variables.filter = Object.fromEntries(Object.entries(values).filter(([name]) => name in known));
      }
      const [inside, outside] = await Promise.all(
        [limited, stranger].map((who) => send(kind, [query, variables], who)),
      );
      expect(gist(inside)).toBe(gist(outside));
      expect(['INTERNAL_SERVER_ERROR', 'LIMIT_EXCEEDED'], gist(inside)).not.toContain(codeOf(inside));
      if (field.extensions.scoping === WHOLE_TENANT.scoping) expect(codeOf(inside)).toBe('FORBIDDEN');
    }
  });

  test('has changed nothing by all that, and replays and finds nothing by a filter', async () => {
    const { ask } = api;
    expect(await ask('{ replayPreview(input: { filter: {} }) { matched } }', {}, limited)).toEqual({ matched: 0 });
    const search = 'query($id: String) { runs(filter: { search: $id }) { totalCount some: totalCount(upTo: 5) } }';
    expect(await ask(search, { id: ids.run }, limited)).toEqual({ totalCount: 0, some: 0 });
    expect(await ask('{ auditTrail(filter: { by: "limited", except: ["sendEvent"] }) { totalCount } }')).toEqual({
      totalCount: 0,
    });
    await api.reach(ids.run, 'PAUSED');
  });

  test.each(['/metrics', '/healthz'])('is refused %s', async (path) => {
    expect((await api.request(path, { bearer: limited })).status).toBe(403);
  });
});

test('a token gets all that an admin does of the workflows that it is limited to', async () => {
  const all = await tokenFor(await api.ask('{ workflowNames }').then((names) => [...names, 'broken']));
  const named = { run: 'run', escalation: 'escalation', incident: 'incident', deadLetter: 'letter', replay: 'replay' };
  for (const { name, field } of scoped.filter(({ kind, name }) => kind === 'query' && name !== 'viewer')) {
    const operation = operationFor('query', field, { id: ids[named[name]] ?? 'none' }, everyField(field.type));
    await vi.waitFor(async () => {
      const [own, admins] = await Promise.all([api.post(...operation, all), api.post(...operation)]);
      expect(own.errors ? codeOf(own) !== 'INTERNAL_SERVER_ERROR' && Boolean(admins.errors) : gist(own), name).toBe(
        own.errors ? true : gist(admins),
      );
    }, 30_000);
  }
});

test('its subscribers hear only of its workflows', async () => {
  const names = ['runChanged', 'mutationApplied', 'deadLetterChanged', 'escalationChanged', 'replayChanged'];
  const listen = (bearer) =>
    Promise.all(names.map((name) => api.subscribe(`subscription { ${name} { id } }`, {}, bearer)));
  const own = await tokenFor(['breakable']);
  const [outside, inside] = [await listen(limited), await listen(own)];
  await api.reach(await api.start('breakable'), 'PAUSED');
  await api.ask('mutation { cancelRuns(filter: {}) { succeeded } }', {}, own);
  await api.ask('mutation { replayDeadLetters(input: { filter: {}, input: { again: true } }) { id } }', {}, own);
  await expect.poll(() => names.filter((_, index) => inside[index].values.length === 0)).toEqual([]);
  expect(outside.flatMap(({ values }) => values)).toEqual([]);
  expect(await api.ask('{ runs(filter: { workflow: "outside", status: [CANCELLED] }) { totalCount } }')).toEqual({
    totalCount: 0,
  });
});

test("its event reaches only its workflows' runs, and uses up nobody else's idempotency key", async () => {
  const [own, other] = [await api.start('waits'), await api.start('waits-too')];
  const pay = 'mutation($data: JSON) { sendEvent(input: { name: "paid", data: $data, idempotencyKey: "k" }) }';
  expect(await api.ask(pay, { data: 'limited' }, await tokenFor(['waits']))).toBe(true);
  expect((await api.reach(own, 'COMPLETED')).output).toEqual({ paid: 'limited' });
  expect(await api.ask(pay, { data: 'all' })).toBe(true);
  expect((await api.reach(other, 'COMPLETED')).output).toEqual({ paid: 'all' });
});

test("its worker claims only its workflows' tasks", async () => {
  const id = await api.start('outside');
  await api.reach(id, 'WAITING');
  const claim = 'mutation($waitMs: Int) { claimTasks(queue: "maths", waitMs: $waitMs) { token } }';
  expect(await api.ask(claim, {}, limited)).toEqual([]);
  const worker = await tokenFor(['outside'], { role: 'WORKER' });
  const [task] = await api.ask(claim, { waitMs: 30_000 }, worker);
  await api.ask('mutation($token: String!) { completeTask(token: $token, output: 49) }', task, worker);
  await api.reach(id, 'COMPLETED');
});

test('of an incident that spans workflows it sees and decides only its own part', async () => {
  const other = await api.reach(await api.start('parks-too'), 'PAUSED');
  const own = await api.reach(await api.start('parks'), 'PAUSED');
  const { incidentId: id } = own.escalations[0];
  expect(other.escalations[0].incidentId).toBe(id);
  const token = await tokenFor(['parks']);
  const read = 'query($id: ID!) { incident(id: $id) { runCount workflows escalation { runId } } }';
  expect(await api.ask(read, { id }, token)).toEqual({
    runCount: 1,
    workflows: ['parks'],
    escalation: { runId: own.id },
  });
  expect(codeOf(await api.post('mutation($id: ID!) { takeIncident(id: $id) { id } }', { id }, token))).toBe(
    'FORBIDDEN',
  );
  const abort =
    'mutation($id: ID!, $ids: [ID!]) { resolveIncident(input: { id: $id, action: ABORT }, escalationIds: $ids) { succeeded } }';
  expect(codeOf(await api.post(abort, { id, ids: [other.escalations[0].id] }, token))).toBe('NOT_FOUND');
  expect(await api.ask(abort, { id }, token)).toEqual({ succeeded: 1 });
  await api.reach(own.id, 'FAILED');
  await api.reach(other.id, 'PAUSED');
});

test("naming another's run beside its own tells it nothing of that run's secrets", async () => {
  const paying = { nodes: { pay: { run: 'true', env: { PIN: '{{ secrets.PIN }}' }, approve: true } } };
  const own = await served({ files: { ...FILES, 'workflows/paying.json': paying }, env: { PIN: '5432' } });
  const [mine, foreign] = [await own.start('waits'), await own.start('paying')];
  await own.reach(foreign, 'PAUSED');
  rmSync(join(own.directory, 'workflows/paying.json'));
  await expect.poll(() => own.ask('{ workflows { name } }')).not.toContainEqual({ name: 'paying' });
  const token = { name: 'limited', role: 'ADMIN', by: 'test', workflows: ['waits'] } as const;
  const { secret } = await createToken(own.store, 'default', token);
  const cancel = 'mutation($ids: [ID!]) { cancelRuns(ids: $ids, reason: "5431 or 5432") { refusals { id code } } }';
  expect(await own.ask(cancel, { ids: [mine, foreign] }, secret)).toEqual({
    refusals: [{ id: foreign, code: 'NOT_FOUND' }],
  });
  expect((await own.reach(mine, 'CANCELLED', 'failureReason')).failureReason).toContain('5431 or 5432');
});

describe('making a token', () => {
  const create = (args, bearer = api.admin) =>
    api.post(`mutation { createToken(role: ADMIN, ${args}) { secret token { workflows expiresAt } } }`, {}, bearer);

  test.each([
    ['workflows: []', 'Name 1 to'],
    ['workflows: ["simpel"]', 'Did you mean "simple"'],
    ['expiresIn: "30"', 'not a duration'],
    ['expiresIn: "0"', 'more than 0'],
  ])('with %s is refused', async (args, cause) => {
    expect((await create(`name: "bad", ${args}`)).errors[0].message).toContain(cause);
  });

  test('that expires: it makes none that outlasts it, and its sessions, sockets and name end with it', async () => {
    const { secret, token } = (await create('name: "brief", expiresIn: "1h"')).data.createToken;
    expect(codeOf(await create('name: "longer"', secret))).toBe('FORBIDDEN');
    const signedIn = await api.request('/session', { bearer: null, body: { token: secret } });
    const [cookie] = signedIn.headers.get('set-cookie').split(';');

    // The clock stands just before the expiry while the sockets open, so their timers are short.
    vi.useFakeTimers({ toFake: ['Date'], now: Date.parse(token.expiresAt) - 20 });
    try {
      const sockets = [{ bearer: secret }, { bearer: null, headers: { cookie } }].map(api.connect);
      const heard = await Promise.all(sockets.map(({ subscribe }) => subscribe('subscription { runChanged { id } }')));
      expect(heard.flatMap(({ closes }) => closes)).toEqual([]);
      vi.setSystemTime(Date.parse(token.expiresAt));
      await expect.poll(() => heard.flatMap(({ closes }) => closes)).toEqual([4403, 4403]);
      expect(codeOf(await api.post('{ viewer { name } }', {}, secret))).toBe('UNAUTHENTICATED');
      const session = await api.request('/session', { bearer: null, headers: { cookie } });
      expect(await session.json()).toMatchObject({ signedIn: false });
      expect((await create('name: "brief"')).errors).toBeUndefined();
    } finally {
      vi.useRealTimers();
    }
  });
});
