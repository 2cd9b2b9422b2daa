import { existsSync, readFileSync } from 'node:fs';
import { pino } from 'pino';
import { expect, onTestFinished, test, vi } from 'vitest';
import { project, refusal } from '../../files/testing/project.ts';
import { effect, FAILING, pure, STEPS, shop, undoable } from '../../redo/testing/shop.ts';
import { runTests, writeCase } from '../index.ts';

const context = { log: pino({ level: 'silent' }), signal: new AbortController().signal };
const ASK = { llm: { prompt: 'Which queue?' }, schema: { type: 'object', required: ['queue'] } };
const URL = 'http://127.0.0.1:9/never';

/** Each case's problems, by its name. */
async function outcomes(workflow, cases, config = {}) {
  const { at, settings, write } = project({
    'workflows/flow.yaml': workflow,
    'workflows/steps.mjs': STEPS,
    'reweave.yaml': config,
  });
  const named = Object.entries(cases).map(([name, rest]) => ({ name, ...rest }));
  const file = write('tests/flow.yaml', { workflow: 'flow', cases: named });
  const report = await runTests([file], { ...context, settings: await settings() });
  expect(existsSync(at('.reweave'))).toBe(false);
  const done = existsSync(at('workflows/log.txt')) ? readFileSync(at('workflows/log.txt'), 'utf8') : '';
  const told = ({ message, diff }) => [message, ...diff].join('\n');
  return {
    done,
    ...Object.fromEntries(report.cases.map(({ name, problems }) => [name, problems.map(told).join('\n')])),
  };
}

test('a case passes or fails by what it expects, with no key and no secret', async () => {
  const reply = { needs: 'classify', if: 'needs.classify.queue != "spam"' };
  const http = { url: URL, headers: { authorization: '{{ secrets.MAILER_KEY }}' }, body: 'Hi' };
  const flow = { output: '{{ needs.reply }}', nodes: { classify: ASK, reply: { ...reply, http } } };
  const billing = { classify: { queue: 'billing' }, reply: { id: 7, sent: true } };
  expect(
    await outcomes(flow, {
      spam: {
        mock: { classify: { queue: 'spam' } },
        expect: { status: 'COMPLETED', skipped: ['reply'], output: null },
      },
      billing: { mock: billing, expect: { output: { sent: true, id: 7 }, skipped: [], repairs: [] } },
      output: { mock: billing, expect: { output: { id: 8, sent: true } } },
      notNull: { mock: billing, expect: { output: null } },
      skipped: { mock: billing, expect: { skipped: ['reply'] } },
      misfit: { mock: { classify: { line: 'spam' } }, expect: { status: 'PAUSED' } },
    }),
  ).toMatchObject({
    spam: '',
    billing: '',
    output: expect.stringContaining('-   "id": 8,\n+   "id": 7,'),
    notNull: expect.stringContaining('- null'),
    skipped: expect.stringContaining('What is skipped'),
    misfit: expect.stringMatching(/mock of `classify` does not pass its schema.*queue/),
  });
});

test('whatever writes, asks a model or sends a request needs a mock, and is not carried out', async () => {
  const steps = {
    unsafe: effect(1),
    undo: undoable(1, { idempotent: true }),
    pivot: pure(1, { pivot: true }),
    snapshot: pure(1, { snapshot: '.' }),
    approve: pure(1, { approve: true }),
    inside: { approve: true, nodes: { one: pure(1) } },
    put: { http: { method: 'PUT', url: URL }, idempotent: true },
    get: { http: { url: URL } },
    task: { worker: 'jobs', idempotent: true },
    tool: { mcp: 'docs/search' },
    model: ASK,
  };
  const names = Object.keys(steps);
  const nodes = Object.fromEntries(names.map((id) => [id, { ...steps[id], if: `input.only == "${id}"` }]));
  const cases = names.flatMap((id) => [
    [id, { input: { only: id } }],
    [
      `${id} mocked`,
      { input: { only: id }, mock: { [id]: { queue: 'a' } }, expect: { outputs: { [id]: { queue: 'a' } } } },
    ],
  ]);
  const { done, ...results } = await outcomes({ nodes }, Object.fromEntries(cases), { mcp: { docs: { url: URL } } });
  expect(done).toBe('');
  for (const id of names)
    expect([results[id], results[`${id} mocked`]]).toEqual([expect.stringMatching(/has no mock/), '']);
});

test('tries test a repair, and no time is sat out', async () => {
  const nodes = {
    ask: ASK,
    nap: { needs: 'ask', sleep: '3d' },
    get: { needs: 'nap', http: { url: URL }, optional: true, default: 'none', retry: { for: '1h' } },
  };
  const down = { failure: { status: 502 } };
  const slow = { failure: { kind: 'RATE_LIMIT', retryAfter: '5m' } };
  expect(
    await outcomes(
      { output: '{{ needs.get }}', nodes },
      {
        healed: {
          mock: { ask: { tries: [slow, { line: 'a' }, { output: { queue: 'a' } }] }, get: 'page' },
          expect: { output: 'page', repairs: ['LOOP_BACK', 'LOOP_BACK'] },
        },
        outwaited: {
          mock: { ask: { queue: 'a' }, get: { tries: [down, down, down, down, down, 'page'] } },
          expect: { output: 'page' },
        },
        dropped: { mock: { ask: { queue: 'a' }, get: down }, expect: { output: 'none' } },
        stuck: { mock: { ask: { tries: [{ failure: { kind: 'AUTH', message: 'Wrong key' } }] } } },
      },
    ),
  ).toMatchObject({ healed: '', outwaited: '', dropped: '', stuck: expect.stringMatching(/is PAUSED.*Wrong key/) });
});

test('timers end in order, and the run is not scanned for each', async () => {
  const input = { items: Array.from({ length: 300 }, (_, index) => index) };
  const nodes = {
    naps: { each: '{{ input.items }}', sleep: '1m' },
    late: { timeout: '2h', optional: true, default: 'late', nodes: { nap: { sleep: '3h' } } },
    early: { timeout: '2h', nodes: { nap: { sleep: '1h' } }, output: 'early' },
  };
  const scans = vi.spyOn(Map.prototype, 'values');
  onTestFinished(() => scans.mockRestore());
  const flow = { output: '{{ needs.late }} {{ needs.early }}', nodes };
  expect(await outcomes(flow, { all: { input, expect: { output: 'late early' } } })).toMatchObject({ all: '' });
  expect(scans.mock.contexts.filter((map) => map.has('naps[299]')).length).toBeLessThan(100);
});

test('items, rounds, waits, questions and checks take mocks', async () => {
  const nodes = {
    send: effect('{{ item }}', { each: ['a', 'b'] }),
    loop: { repeat: { until: 'output.queue == "done"', max: 3, collect: true }, ...ASK },
    paid: { wait: { event: 'paid' } },
    sure: { ask: 'Sure?' },
    text: pure('draft', { check: { llm: { prompt: 'Good?' } } }),
  };
  const mock = { send: 'ok', loop: { tries: [{ queue: 'more' }, { queue: 'done' }] }, paid: 49, sure: true };
  const checks = { text: { pass: true } };
  const output = {
    send: ['ok', 'ok'],
    loop: [{ queue: 'more' }, { queue: 'done' }],
    paid: 49,
    sure: true,
    text: 'draft',
  };
  expect(
    await outcomes(
      { nodes },
      {
        all: { mock, checks, expect: { output } },
        list: { mock: { ...mock, send: [1, 2] }, checks, expect: { outputs: { send: [1, 2] } } },
        one: { mock: { ...mock, 'send[1]': 'late' }, checks, expect: { outputs: { send: ['ok', 'late'] } } },
        waits: { mock: { ...mock, paid: undefined }, checks, expect: { status: 'WAITING' } },
        unchecked: { mock },
      },
    ),
  ).toMatchObject({
    all: '',
    list: '',
    one: '',
    waits: '',
    unchecked: expect.stringMatching(/check of `text` calls a model/),
  });
});

test('a node is skipped only if all its items are, and one that has not run has no output', async () => {
  const send = effect(1, { if: 'item > 1' });
  const nodes = {
    all: { each: '{{ input.list }}', nodes: { send } },
    off: { if: 'input.on', nodes: { one: pure(1) } },
  };
  const given = (list, expect) => ({ input: { list, on: false }, mock: { 'all/send': null }, expect });
  expect(
    await outcomes(
      { nodes },
      {
        none: given([0, 1], { skipped: ['all/send', 'off/one'] }),
        some: given([1, 2], { skipped: ['all/send'] }),
        first: given([1, 2], { skipped: ['all[0]/send'], outputs: { 'all[1]/send': null } }),
        absent: given([2], { outputs: { 'all[1]/send': null } }),
      },
    ),
  ).toMatchObject({
    none: '',
    some: expect.stringContaining('What is skipped'),
    first: '',
    absent: expect.stringContaining('is no step of this run'),
  });
});

test('a mock is the output of the whole node, even if that would be split', async () => {
  const nodes = { tags: effect([1, 2, 3, 4], { idempotent: true, split: 'value', splitAbove: 2 }) };
  const cases = { whole: { mock: { tags: ['a'] }, expect: { output: { tags: ['a'] } } } };
  expect(await outcomes({ nodes }, cases)).toEqual({ done: '', whole: '' });
});

test('a mistake in a file is named, with its line', async () => {
  const { write, settings } = project({ 'workflows/flow.yaml': { nodes: { classify: ASK } } });
  const said = async (text) =>
    refusal(runTests([write('tests/a.yaml', text)], { ...context, settings: await settings() }));
  expect(await said('workflow: flow\ncases:\n  - name: a\n    mock: { clasify: 1 }')).toMatch(/a.yaml:4: .*"classify"/);
  expect(await said('workflow: flow\ncases:\n  - name: a\n    expct: {}')).toMatch(/a.yaml:4: .*"expect"/);
  expect(await said('workflow: flwo\ncases: []')).toMatch(/a.yaml:1: workflow: There is no workflow "flwo"/);
  expect(await said('workflow: flow\ncases: []')).toMatch(/There are no cases/);
});

test('a case that is written from a run passes, and notices an edit', async () => {
  const flow = (rate) => ({
    nodes: {
      send: effect({ failure: '007' }, { each: ['a', 'b'] }),
      price: pure(`{{ input.n | times: ${rate} }}`),
      shut: { ...FAILING, if: 'input.n > 1' },
    },
  });
  const { run, settings, define, write, news } = await shop(flow(2));
  const file = write('tests/shop.yaml', '# Ours.\nworkflow: shop\ncases: []\n');
  for (const n of [1, 2]) await writeCase(await run({ n }), settings, file);
  expect(readFileSync(file, 'utf8')).toMatch(/^# Ours\..*status: PAUSED/s);
  news();
  expect(await runTests([file], { ...context, settings })).toMatchObject({ passed: 2, failed: 0 });
  expect(news()).toEqual(['do price 2', 'do price 4']);
  define(flow(3));
  expect(await runTests([file], { ...context, settings })).toMatchObject({ passed: 1, failed: 1 });
});
