import { afterAll, beforeAll, expect, test } from 'vitest';
import { codeOf, type Served, serve } from '../testing/served.ts';

const effect = { call: './steps.mjs#load', undo: { call: './steps.mjs#nothing' } };
const WORKFLOWS = {
  leg: { nodes: { book: effect, pay: { ...effect, needs: 'book' } } },
  mixed: {
    nodes: {
      off: { if: '1 == 2', value: 1 },
      after: { needs: 'off', value: 2 },
      legs: { each: '{{ input.list }}', workflow: 'leg' },
      grow: { needs: 'legs', repeat: { until: 'output == 2', max: 3 }, value: '{{ round }}' },
      tell: { ...effect, needs: 'grow' },
      nap: { sleep: '3d' },
      paid: { wait: { event: 'paid', key: 'A1' } },
      tasks: { each: '{{ input.list }}', nodes: { task: { worker: 'nobody' } } },
    },
  },
  batch: {
    nodes: { all: { each: '{{ input.list }}', nodes: { read: { call: './read.mjs#read', idempotent: true } } } },
  },
  refund: {
    nodes: {
      refund: {
        with: { amount: 490, to: 'card' },
        value: '{{ with }}',
        approve: { title: 'Refund {{ with.amount }}', edit: ['amount'] },
      },
    },
  },
  poll: { nodes: { size: { ask: 'Which size for {{ input.name }}?', schema: { enum: ['S', 'L'] } } } },
};

let api: Served;
beforeAll(async () => {
  const files = Object.fromEntries(Object.entries(WORKFLOWS).map(([name, file]) => [`workflows/${name}.json`, file]));
  files['workflows/read.mjs'] =
    `export const read = ({ item }) => { if (item % 10 === 7) throw new Error('torn'); return item; };`;
  api = await serve({ files });
});
afterAll(() => api.close());

const ids = (nodes) => nodes.map(({ id }) => id);
const read = (id, fields) => api.ask(`query($id: ID!) { run(id: $id) { ${fields} } }`, { id });

test('a node says where it stands, why it was skipped and what it waits for', async () => {
  const id = await api.start('mixed', { list: ['out', 'back'] });
  await expect
    .poll(() => read(id, 'node(id: "tell") { status }'), { timeout: 30_000 })
    .toEqual({ node: { status: 'COMPLETED' } });
  const { nodes, waitsFor, sideEffects } = await api.reach(
    id,
    'WAITING',
    `nodes { id parent origin definitionId kind index item round skipReason }
    waitsFor { nodeId kind event key queue until } sideEffects(from: "legs[1]/pay") { nodeId }`,
  );
  expect(Object.fromEntries(nodes.map((node) => [node.id, node]))).toMatchObject({
    off: { parent: null, origin: 'AUTHORED', skipReason: 'CONDITION' },
    after: { skipReason: 'NEEDS' },
    legs: { kind: 'each' },
    'legs[1]': { parent: 'legs', origin: 'ITEM', kind: 'workflow', index: 1, item: 'back' },
    'legs[1]/pay': { parent: 'legs[1]', origin: 'CHILD', definitionId: 'legs/pay', kind: 'call' },
    'grow[2]': { origin: 'ROUND', round: 2 },
  });
  expect(Date.parse(waitsFor.find(({ kind }) => kind === 'TIME').until)).toBeGreaterThan(Date.now() + 2 * 86_400_000);
  expect(
    waitsFor
      .map(({ nodeId, kind, event, key, queue }) => [nodeId, kind, event, key, queue].filter(Boolean).join(' '))
      .sort(),
  ).toEqual(['nap TIME', 'paid EVENT paid A1', 'tasks[0]/task WORKER nobody', 'tasks[1]/task WORKER nobody']);
  expect(sideEffects.map(({ nodeId }) => nodeId).sort()).toEqual(['legs[1]/pay', 'tell']);
  expect(ids((await api.ask('{ runs(filter: { status: [WAITING] }) { nodes { id } } }')).nodes)).toEqual([id]);
});

test('an outline has the failed items, and the one that was asked for', async () => {
  const { id } = await api.reach(await api.start('batch', { list: [...Array(20).keys()] }), 'PAUSED');
  const run = await read(
    id,
    `nodes(repeated: false) {
      id progress { total done failed running failedNodes { id } items(state: DONE, skip: 6, first: 2) { id } }
    }
    outline(around: "all[12]/read") { nodes { id } loops { nodeId } }
    found: findNodes(text: "ALL[19") { id } literal: findNodes(text: "a_l") { id }`,
  );
  expect(run.nodes).toEqual([
    {
      id: 'all',
      progress: {
        total: 20,
        done: 18,
        failed: 2,
        running: 0,
        failedNodes: [{ id: 'all[7]/read' }, { id: 'all[17]/read' }],
        items: [{ id: 'all[6]' }, { id: 'all[8]' }],
      },
    },
  ]);
  expect(ids(run.outline.nodes)).toEqual([0, 7, 12, 17].flatMap((index) => [`all[${index}]`, `all[${index}]/read`]));
  expect([ids(run.found), run.literal]).toEqual([['all[19]', 'all[19]/read'], []]);
  const { nodes } = await api.ask('{ statistics(workflow: "batch", period: DAY) { nodes { nodeId runs } } }');
  expect(nodes.filter(({ nodeId }) => nodeId !== 'all')).toEqual([{ nodeId: 'all/read', runs: 1 }]);
});

test('an abort of an incident counts for each item of a run', async () => {
  const { id, escalations } = await api.reach(await api.start('batch', { list: [7, 17] }), 'PAUSED');
  const result = await api.ask(
    'mutation($id: ID!, $ids: [ID!]) { resolveIncident(input: { id: $id, action: ABORT }, escalationIds: $ids) { succeeded refused } }',
    { id: escalations[0].incidentId, ids: ids(escalations) },
  );
  expect(result).toEqual({ succeeded: 2, refused: 0 });
  await api.reach(id, 'FAILED');
});

test('a workflow shows its conditions, inner nodes and files', async () => {
  const [{ uses, graph }] = await api.ask(
    '{ workflows(name: "mixed") { uses graph(inner: true) { id parent needs action if each maxRounds workflow } } }',
  );
  expect(uses).toEqual(['leg']);
  expect(Object.fromEntries(graph.map((node) => [node.id, node]))).toMatchObject({
    off: { if: '1 == 2' },
    legs: { action: 'workflow', workflow: 'leg', each: '{{ input.list }}' },
    'legs/pay': { parent: 'legs', needs: ['legs/book'] },
    grow: { action: 'value', maxRounds: 3 },
    'tasks/task': { parent: 'tasks', action: 'worker' },
  });
});

test('an approval has its title and what may be edited, and takes edits or a rejection', async () => {
  const pause = async () =>
    api.reach(await api.start('refund'), 'PAUSED', 'escalations { title editable { key value } rejectionSkips }');
  const [edited, rejected] = [await pause(), await pause()];
  const [{ id, ...shown }] = edited.escalations;
  expect(shown).toMatchObject({
    title: 'Refund 490',
    editable: [{ key: 'amount', value: 490 }],
    rejectionSkips: false,
  });
  expect(codeOf(await api.resolve({ id, action: 'APPROVE', with: { to: 'cash' } }))).toBe('BAD_USER_INPUT');
  await api.resolve({ id, action: 'APPROVE', with: { amount: 49 } });
  expect(await api.reach(edited.id, 'COMPLETED', 'escalations { edits }')).toMatchObject({
    output: { refund: { amount: 49, to: 'card' } },
    escalations: [{ edits: { amount: 49 } }],
  });
  await api.resolve({ id: rejected.escalations[0].id, action: 'REJECT' });
  await api.reach(rejected.id, 'CANCELLED');
});

test('a question comes with its schema, which its answer must fit', async () => {
  const run = await api.reach(
    await api.start('poll', { name: 'Ada' }),
    'PAUSED',
    'escalations { kind question schema }',
  );
  const [{ id, ...shown }] = run.escalations;
  expect(shown).toMatchObject({ kind: 'QUESTION', question: 'Which size for Ada?', schema: { enum: ['S', 'L'] } });
  expect(codeOf(await api.resolve({ id, action: 'PROVIDE_OUTPUT', output: 'M' }))).toBe('BAD_USER_INPUT');
  await api.resolve({ id, action: 'PROVIDE_OUTPUT', output: 'L' });
  expect((await api.reach(run.id, 'COMPLETED')).output).toEqual({ size: 'L' });
});
