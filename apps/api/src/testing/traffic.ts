// Seeded, mixed traffic, and the check that each figure equals the list that the console links it to.
import { startSimulator } from '@reweave/simulator';
import { expect, vi } from 'vitest';
import { lookupBy } from '../lookup.ts';
import { type Served, serve } from './served.ts';

const call = (name) => `./traffic.mjs#${name}`;

const FILES = {
  'workflows/traffic.mjs': `
    const seen = new Set();
    export const done = () => 1;
    export const extra = ({ input }) => {
      if (input.fate === 'degraded') throw new Error('no extras today');
      return 1;
    };
    export const store = ({ input, runId }) => {
      const first = !seen.has(runId);
      seen.add(runId);
      if (input.fate === 'broken' || (input.fate === 'flaky' && first)) throw new Error('the disk is read-only');
      return 1;
    };`,
  'workflows/order.json': {
    nodes: {
      write: { llm: { models: ['alpha/a1', 'beta/b1'], prompt: '{{ input.fate }}' } },
      charge: { needs: ['write'], call: call('done'), undo: { call: call('done') } },
      extra: { needs: ['write'], call: call('extra'), idempotent: true, optional: true, default: 0 },
      store: { needs: ['charge'], call: call('store'), idempotent: true },
    },
  },
  'workflows/unpriced.json': { nodes: { write: { llm: { models: ['beta/free'], prompt: 'Hello' } } } },
};

const FATES = ['plain', 'flaky', 'refused', 'degraded', 'broken'];
const UNFINISHED = ['EXECUTING', 'VERIFYING', 'PAUSED', 'WAITING', 'COMPENSATING'];
const HEALING = [1, 2, 3, 4];

/** A server whose models are simulated, at a dollar a call. */
export async function serveTraffic(config = {}): Promise<Served> {
  const simulator = await startSimulator({
    script: ({ provider, prompt }) =>
      provider === 'alpha' && prompt === 'refused'
        ? { fault: 'refusal', usage: { input: 500, output: 0 } }
        : { usage: { input: 500, output: 500 } },
  });
  const price = { usdPerMillion: { input: 1000, output: 1000 } };
  const settings = {
    providers: { alpha: { baseUrl: simulator.baseUrl('alpha') }, beta: { baseUrl: simulator.baseUrl('beta') } },
    models: { 'alpha/a1': price, 'beta/b1': price },
    limits: { queryCost: 1e12, requestsPerMinute: 1e7 },
    breaker: { threshold: 1000 },
  };
  const api = await serve({ files: FILES, config: { ...settings, ...config } });
  return { ...api, close: () => api.close().finally(simulator.close) };
}

const list = (api, field, type, filter, fields = 'id') =>
  api.ask(`query($filter: ${type}) { ${field}(filter: $filter, first: 200) { totalCount nodes { ${fields} } } }`, {
    filter,
  });
const runs = (api, filter, fields = 'id') => list(api, 'runs', 'RunFilter', filter, fields);
const letters = (api, filter) => list(api, 'deadLetters', 'DeadLetterFilter', filter, 'id category runId');
const open = (api) => list(api, 'escalations', 'EscalationFilter', { status: ['OPEN'] }, 'id audience');

async function settle(api: Served): Promise<void> {
  await vi.waitFor(
    async () => {
      const { db } = api.store;
      expect(await db.replayItem.count({ where: { status: { in: ['PENDING', 'STARTING', 'RUNNING'] } } })).toBe(0);
      expect(await db.run.count({ where: { OR: [{ ownerId: { not: null } }, { status: 'EXECUTING' }] } })).toBe(0);
    },
    { timeout: 30_000, interval: 10 },
  );
}

/** What people do. Each gives false if there is nothing to do it to. */
function actionsOn(api: Served, pick: <T>(items: T[]) => T) {
  const on = (find, act) => async () => {
    const target = pick<{ id: string }>((await find()).nodes);
    if (target) await act(target.id);
    return target !== undefined;
  };
  const mutate = (text) => (id) => api.ask(`mutation($id: ID!) { ${text} }`, { id });
  const completed = () => runs(api, { status: ['COMPLETED'], workflow: 'order' });
  const decide = (action) => async (id) => expect((await api.resolve({ id, action })).errors).toBeUndefined();
  const unrecovered = () => letters(api, { recovered: false });
  const flag = mutate('flagOutput(runId: $id, nodeId: "write", reason: "It is wrong.") { id }');
  return {
    start: () => api.start('order', { fate: pick(FATES) }),
    startUnpriced: () => api.start('unpriced'),
    flagAndRetry: on(completed, async (id) => {
      await flag(id);
      const { escalations } = await api.ask('query($id: ID!) { run(id: $id) { escalations { id } } }', { id });
      await decide('RETRY')(escalations.at(-1).id);
    }),
    undo: on(completed, mutate('compensateRun(id: $id) { id }')),
    cancel: on(() => runs(api, { status: ['PAUSED'] }), mutate('cancelRun(id: $id) { id }')),
    retry: on(() => open(api), decide('RETRY')),
    abort: on(() => open(api), decide('ABORT')),
    replay: on(unrecovered, mutate('replayDeadLetters(input: { ids: [$id], input: { fate: "plain" } }) { id }')),
    dismiss: on(unrecovered, mutate('dismissDeadLetters(ids: [$id], reason: "Done by hand.")')),
  };
}

/** Does each kind of thing at least once, in an order that the seed fixes, and calls `check` after each. */
export async function driveTraffic(api: Served, seed: number, check: () => Promise<void>): Promise<void> {
  let state = seed;
  const pick = (items) => {
    state = (state * 48271) % 2147483647;
    return items[state % items.length];
  };
  const actions = actionsOn(api, pick);
  const waiting = Object.keys(actions);
  for (const fate of [...FATES, 'broken', 'broken']) await api.start('order', { fate });
  while (waiting.length > 0) {
    await settle(api);
    const name = pick(waiting);
    if (await actions[name]()) waiting.splice(waiting.indexOf(name), 1);
    else {
      // All that can be lacking is a run that waits, or the dead letter of one.
      await api.start('order', { fate: 'broken' });
      await settle(api);
      if (name === 'replay' || name === 'dismiss') await actions.abort();
    }
    await settle(api);
    await check();
  }
}

const sum = (rows, figure) =>
  expect.closeTo(
    rows.reduce((total, row) => total + figure(row), 0),
    8,
  );

const STATISTICS = `query($period: Period!) { statistics(period: $period, timeZone: "Asia/Kathmandu") {
  from
  total {
    runs completed failed cancelled unfinished healed degraded escalated healedByLevel { level runs }
    costUsd costKnown unpricedRuns repairCostUsd tokens
  }
  series { from to runs }
  repairs { strategy level applied helped didNotHelp costUsd }
  nodes { workflow nodeId runs attempts failures repairs costUsd tokens }
  models { model attempts failures repairs costUsd costKnown }
  warnings { kind count }
} }`;

const RUN = `id workflow status degraded costUsd costKnown repairCostUsd tokens
  nodes { id attempts { model abandoned failure { kind } costUsd } }`;

async function expectMetrics(api: Served, total, repairs): Promise<void> {
  const text = await (await api.request('/metrics')).text();
  const metric = (name) =>
    Number(
      text
        .split('\n')
        .find((line) => line.startsWith(`reweave_${name} `))
        ?.split(' ')[1],
    );
  for (const status of [...UNFINISHED, 'COMPLETED', 'FAILED', 'CANCELLED']) {
    const name = `${UNFINISHED.includes(status) ? 'runs_unfinished' : 'runs_finished_total'}{status="${status}"}`;
    expect(metric(name), name).toBe((await runs(api, { status: [status] })).totalCount);
  }
  for (const level of [...HEALING, 5]) {
    expect(metric(`repairs_total{level="${level}"}`)).toEqual(
      sum(repairs, (row) => (row.level === level ? row.applied : 0)),
    );
  }
  expect(
    ['spend_usd_total', 'repair_spend_usd_total', 'tokens_total', 'runs_degraded', 'runs_unpriced_total'].map(metric),
  ).toEqual(
    [total.costUsd, total.repairCostUsd, total.tokens, total.degraded, total.unpricedRuns].map((figure) =>
      expect.closeTo(figure, 8),
    ),
  );
  const labelled = async (name, rows, label) => {
    const rowsOf = lookupBy(rows, (row) => row[label]);
    const lines = [...text.matchAll(new RegExp(`^reweave_${name}\\{${label}="(\\w+)"\\} (\\d+)$`, 'gm'))];
    expect(lines.length).toBeGreaterThan(0);
    for (const [line, value, count] of lines) expect(Number(count), line).toBe(rowsOf(value).length);
  };
  await labelled('dead_letters', (await letters(api, { recovered: false })).nodes, 'category');
  await labelled('escalations_open', (await open(api)).nodes, 'audience');
}

/** Gives the totals, once it has found them equal to their lists. */
export async function expectFiguresToEqualLists(api: Served, period = 'DAY') {
  const { from, total, series, repairs, nodes, models, warnings } = await api.ask(STATISTICS, { period });
  const count = async (filter) => (await runs(api, { from, ...filter })).totalCount;
  const healed = (level) => count({ status: ['COMPLETED'], level, degraded: false });
  const all = (await runs(api, { from }, RUN)).nodes;
  expect(total).toEqual({
    runs: all.length,
    completed: await count({ status: ['COMPLETED'] }),
    failed: await count({ status: ['FAILED'] }),
    cancelled: await count({ status: ['CANCELLED'] }),
    unfinished: await count({ status: UNFINISHED }),
    healed: await healed(HEALING),
    degraded: await count({ status: ['COMPLETED'], degraded: true }),
    escalated: await count({ level: [5] }),
    healedByLevel: await Promise.all(HEALING.map(async (level) => ({ level, runs: await healed([level]) }))),
    costUsd: sum(all, (run) => run.costUsd),
    costKnown: all.every((run) => run.costKnown),
    unpricedRuns: all.filter((run) => !run.costKnown).length,
    repairCostUsd: sum(all, (run) => run.repairCostUsd),
    tokens: sum(all, (run) => run.tokens),
  });
  for (const { runs, ...span } of series.filter(({ runs }) => runs > 0)) expect(runs).toBe(await count(span));
  expect(total.runs).toEqual(sum(series, ({ runs }) => runs));

  const log = async (filter) =>
    (await list(api, 'mutationLog', 'MutationFilter', { from, onePerRepair: true, ...filter }, 'helped')).nodes;
  expect((await log({})).length).toEqual(sum(repairs, ({ applied }) => applied));
  for (const { strategy, level, applied, helped, didNotHelp } of repairs) {
    const rows = await log({ strategy: [strategy], level: [level] });
    const judged = (verdict) => rows.filter((row) => row.helped === verdict).length;
    expect([applied, helped, didNotHelp], strategy).toEqual([rows.length, judged(true), judged(false)]);
  }
  const attempts = all.flatMap((run) =>
    run.nodes.flatMap(({ id, attempts }) => attempts.map((attempt) => ({ ...attempt, run, nodeId: id.split(':')[0] }))),
  );
  const figuresOf = async (own, filter) => ({
    attempts: own.length,
    failures: own.filter(({ failure, abandoned }) => failure && !abandoned).length,
    costUsd: sum(own, ({ costUsd }) => costUsd),
    repairs: (await log({ ...filter, level: HEALING })).length,
  });
  for (const { workflow, nodeId, ...figures } of nodes) {
    const own = attempts.filter((attempt) => attempt.run.workflow === workflow && attempt.nodeId === nodeId);
    const runCount = new Set(own.map(({ run }) => run)).size;
    expect(figures, nodeId).toMatchObject({ runs: runCount, ...(await figuresOf(own, { workflow, nodeId })) });
  }
  for (const { model, ...figures } of models) {
    const own = attempts.filter((attempt) => attempt.model === model);
    expect(figures, model).toEqual({ costKnown: model !== 'beta/free', ...(await figuresOf(own, { model })) });
  }
  for (const parts of [nodes, models]) expect(total.costUsd).toEqual(sum(parts, ({ costUsd }) => costUsd));
  for (const { kind, count } of warnings) {
    expect(count).toBe((await list(api, 'warnings', 'WarningFilter', { kind: [kind], from })).totalCount);
  }
  await expectMetrics(api, total, repairs);
  return total;
}
