import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { DAY_MS } from '@reweave/runtime';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { newPace } from '../../../packages/runtime/src/rates/learned-pace.ts';
import { paceTable } from '../../../packages/runtime/src/store/learned-paces.ts';
import { createSchema } from './schema/index.ts';
import { makeHistory } from './testing/history.ts';
import { everyField, operationFor, rootFields } from './testing/operations.ts';
import { codeOf, type Served, serve } from './testing/served.ts';

const READERS = ['VIEWER', 'OPERATOR', 'ADMIN'];
const WRITERS = ['OPERATOR', 'ADMIN'];
const ADMINS = ['ADMIN'];
const WORKERS = ['ADMIN', 'WORKER'];
const EVERYONE = [...READERS, 'WORKER'];

/**
 * Every root field: the roles that may use it, what another tenant gets for the first one's ids, and which ids those
 * are. `own` is an answer about that other tenant or the project, which holds nothing of the first.
 */
const FIELDS = {
  viewer: [EVERYONE, 'own'],
  workflows: [READERS, 'own'],
  workflowErrors: [READERS, 'own'],
  workflowNames: [READERS, 'own'],
  providers: [READERS, 'own'],
  statistics: [READERS, 'own'],
  diagnose: [READERS, 'BAD_USER_INPUT'],
  run: [READERS, 'nothing', { id: 'run' }],
  runs: [READERS, 'nothing'],
  verifyRun: [READERS, 'NOT_FOUND', { id: 'run' }],
  warnings: [READERS, 'nothing'],
  graphMutation: [READERS, 'nothing', { id: 'mutation' }],
  mutationLog: [READERS, 'nothing'],
  rememberedFixes: [READERS, 'nothing'],
  breakers: [READERS, 'nothing'],
  breakerHistory: [READERS, 'nothing', { breakerId: 'breaker' }],
  deadLetter: [READERS, 'nothing', { id: 'letter' }],
  deadLetters: [READERS, 'nothing'],
  unfinishedRunIds: [READERS, 'nothing'],
  deadLetterIds: [READERS, 'nothing'],
  deadLetterGroups: [READERS, 'nothing'],
  replayPreview: [READERS, 'NOT_FOUND', { ids: ['letter'] }],
  rerunPreview: [READERS, 'NOT_FOUND', { runId: 'completed' }],
  backtestEstimate: [READERS, 'NOT_FOUND'],
  recallPreview: [READERS, 'BAD_USER_INPUT'],
  recall: [READERS, 'nothing', { id: 'recall' }],
  recalls: [READERS, 'nothing'],
  suggestions: [READERS, 'nothing'],
  replay: [READERS, 'nothing', { id: 'replay' }],
  replays: [READERS, 'nothing'],
  escalation: [READERS, 'nothing', { id: 'escalation' }],
  escalations: [READERS, 'nothing'],
  incident: [READERS, 'nothing', { id: 'incident' }],
  incidents: [READERS, 'nothing'],
  patchPreview: [READERS, 'NOT_FOUND', { escalationId: 'escalation' }],
  outputProblems: [READERS, 'NOT_FOUND', { escalationId: 'escalation' }],
  triggers: [READERS, 'nothing'],
  learnedPaces: [READERS, 'nothing'],
  workerQueues: [READERS, 'nothing'],
  tokens: [ADMINS, 'own'],
  auditTrail: [ADMINS, 'own'],
  startRun: [WRITERS, 'NOT_FOUND'],
  sendEvent: [WRITERS, 'own'],
  pauseSchedule: [WRITERS, 'NOT_FOUND', { workflow: 'scheduled', name: 'schedule' }],
  resumeSchedule: [WRITERS, 'NOT_FOUND', { workflow: 'scheduled', name: 'schedule' }],
  runSchedule: [WRITERS, 'NOT_FOUND', { workflow: 'scheduled', name: 'schedule' }],
  cancelRun: [WRITERS, 'NOT_FOUND', { id: 'run' }],
  cancelRuns: [WRITERS, 'refused', { ids: ['run'] }],
  compensateRun: [WRITERS, 'NOT_FOUND', { id: 'completed' }],
  retryNode: [WRITERS, 'NOT_FOUND', { runId: 'run' }],
  flagOutput: [WRITERS, 'NOT_FOUND', { runId: 'completed' }],
  resolveEscalation: [WRITERS, 'NOT_FOUND', { id: 'escalation' }],
  resolveIncident: [WRITERS, 'NOT_FOUND', { id: 'incident' }],
  takeIncident: [WRITERS, 'NOT_FOUND', { id: 'incident' }],
  releaseIncident: [WRITERS, 'NOT_FOUND', { id: 'incident' }],
  revokeRememberedFix: [WRITERS, 'NOT_FOUND', { id: 'fix' }],
  setBreaker: [WRITERS, 'NOT_FOUND', { id: 'breaker' }],
  replayDeadLetters: [WRITERS, 'NOT_FOUND', { ids: ['letter'] }],
  dismissDeadLetters: [WRITERS, 'NOT_FOUND', { ids: ['letter'] }],
  rerun: [WRITERS, 'NOT_FOUND', { runId: 'completed' }],
  backtest: [WRITERS, 'NOT_FOUND'],
  startRecall: [WRITERS, 'BAD_USER_INPUT'],
  redoRecall: [WRITERS, 'NOT_FOUND', { id: 'recall' }],
  stopRecall: [WRITERS, 'NOT_FOUND', { id: 'recall' }],
  cancelReplay: [WRITERS, 'NOT_FOUND', { id: 'replay' }],
  createToken: [ADMINS, 'own'],
  revokeToken: [ADMINS, 'NOT_FOUND', { id: 'token' }],
  claimTasks: [WORKERS, 'nothing'],
  heartbeatTask: [WORKERS, 'nothing', { token: 'task' }],
  completeTask: [WORKERS, 'NOT_FOUND', { token: 'task' }],
  failTask: [WORKERS, 'NOT_FOUND', { token: 'task' }],
  runEvents: [READERS, 'NOT_FOUND', { runId: 'run' }],
  nodeText: [READERS, 'NOT_FOUND', { runId: 'run' }],
  runChanged: [READERS, 'nothing'],
  mutationApplied: [READERS, 'nothing'],
  breakerChanged: [READERS, 'nothing'],
  deadLetterChanged: [READERS, 'nothing'],
  escalationChanged: [READERS, 'nothing'],
  replayChanged: [READERS, 'nothing'],
};

const fields = rootFields(createSchema());
const tokens = {};
let api: Served;
let ids: Record<string, string>;

beforeAll(async () => {
  api = await serve({
    files: {
      'workflows/broken.json': '{',
      'workflows/nightly.json': { triggers: [{ schedule: '0 0 29 2 *', name: 'leap' }], nodes: { one: { value: 1 } } },
    },
    config: { limits: { queryCost: 1e12, queryDepth: 30 } },
  });
  ids = { ...(await makeHistory(api)), scheduled: 'nightly', schedule: 'leap' };
  const input = {
    workflow: 'simple',
    nodeId: 'load',
    runIds: [(await api.reach(await api.start('simple'), 'COMPLETED')).id],
  };
  const { plan } = await api.ask('query($input: RecallInput!) { recallPreview(input: $input) { plan } }', { input });
  const start =
    'mutation($input: RecallInput!, $plan: String!) { startRecall(input: $input, plan: $plan, reason: "No.") { id } }';
  ids.recall = (await api.ask(start, { input, plan })).id;
  const pace = { ...newPace([], Date.now()), forgottenAt: Date.now() + DAY_MS };
  await paceTable(api.store.database).write('model:one/m', 0, pace, Date.now());
  for (const role of EVERYONE) tokens[role] = await api.token(role);
  tokens.outsider = await api.token('ADMIN', { tenant: 'other' });
});
afterAll(() => api.close());

async function send(kind, [query, variables], bearer) {
  if (kind !== 'subscription') return api.post(query, variables, bearer);
  const { values, errors, closes, stop } = await api.subscribe(query, variables, bearer);
  if (closes[0] === 4403) return { errors: [{ extensions: { code: 'UNAUTHENTICATED' } }] };
  stop();
  return errors.length > 0 ? { errors } : { data: { values } };
}

const idsFor = (name) =>
  Object.fromEntries(
    Object.entries(FIELDS[name][2] ?? {}).map(([arg, key]) => [arg, Array.isArray(key) ? [ids[key[0]]] : ids[key]]),
  );

function verdict(reply) {
  if (reply.errors) return codeOf(reply);
  const [value] = Object.values(reply.data);
  if (value?.refused) return 'refused';
  return !value || value.length === 0 || (value.totalCount === 0 && value.nodes.length === 0) ? 'nothing' : 'own';
}

test('the table names every root field', () => {
  expect(Object.keys(FIELDS).sort()).toEqual(fields.map(({ name }) => name).sort());
});

describe.each(fields)('$name', ({ kind, name, field }) => {
  test('is refused without a token, and to the roles that it is not for', async () => {
    const operation = operationFor(kind, field);
    expect(codeOf(await send(kind, operation, null))).toBe('UNAUTHENTICATED');
    const allowed = [];
    for (const role of EVERYONE) {
      const code = codeOf(await send(kind, operation, tokens[role]));
      expect(code).not.toBe('INTERNAL_SERVER_ERROR');
      if (code !== 'FORBIDDEN') allowed.push(role);
    }
    expect(allowed).toEqual(FIELDS[name][0]);
  });

  test('shows another tenant nothing', async () => {
    const reply = await send(kind, operationFor(kind, field, idsFor(name), everyField(field.type)), tokens.outsider);
    expect(verdict(reply)).toBe(FIELDS[name][1]);
    if (verdict(reply) === 'own')
      for (const id of Object.values(ids).filter((id) => id !== ids.scheduled))
        expect(JSON.stringify(reply)).not.toContain(id);
  });
});

const hidden = fields.filter(
  ({ kind, name }) =>
    kind === 'query' && FIELDS[name]?.[1] === 'nothing' && !['warnings', 'suggestions'].includes(name),
);

test.each(hidden)('$name does show the first tenant its own, with every field', async ({ name, field }) => {
  const reply = await api.post(...operationFor('query', field, idsFor(name), everyField(field.type)));
  expect(reply.errors).toBeUndefined();
  expect(verdict(reply)).toBe('own');
});

test("another tenant's subscribers hear nothing, and its figures stay at zero", async () => {
  const live = fields.filter(({ kind, name }) => kind === 'subscription' && !['runEvents', 'nodeText'].includes(name));
  const listen = (bearer) =>
    Promise.all(live.map(({ field }) => api.subscribe(...operationFor('subscription', field), bearer)));
  const [inside, outside] = [await listen(tokens.VIEWER), await listen(tokens.outsider)];
  await api.reach(await api.start('breakable'), 'PAUSED');
  await api.ask('mutation { cancelRuns(filter: { workflow: "breakable" }) { succeeded } }');
  await api.ask('mutation($id: ID!) { setBreaker(id: $id, state: CLOSED, reason: "Over.") { id } }', {
    id: ids.breaker,
  });
  await api.ask('mutation($ids: [ID!]) { replayDeadLetters(input: { ids: $ids, input: { again: true } }) { id } }', {
    ids: [ids.letter],
  });
  await expect
    .poll(() => live.filter((_, index) => inside[index].values.length === 0).map(({ name }) => name))
    .toEqual([]);
  expect(outside.flatMap(({ values }) => values)).toEqual([]);
  expect(await api.ask('{ statistics { total { runs } } }', {}, tokens.outsider)).toEqual({ total: { runs: 0 } });
});

test.each(['ghost', '../ghost', 'other'])(
  'a token that claims the tenant %s opens and creates nothing',
  async (tenant) => {
    const forged = api.admin.replace('default', tenant);
    expect(codeOf(await api.post('{ viewer { name } }', {}, forged))).toBe('UNAUTHENTICATED');
    expect([join(api.settings.dataDirectory, 'ghost'), join(api.directory, 'ghost')].filter(existsSync)).toEqual([]);
  },
);
