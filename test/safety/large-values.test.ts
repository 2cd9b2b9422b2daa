import { randomBytes } from 'node:crypto';
import { stringifyJson } from '@reweave/engine';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { type Served, serve } from '../../apps/api/src/testing/served.ts';
import { compactRun } from '../../packages/runtime/src/store/maintenance/compaction.ts';
import { verifyRun } from '../../packages/runtime/src/store/maintenance/verify.ts';

const text = 'a long line of text\n'.repeat(5000);
const copy = { call: './large.mjs', idempotent: true, undo: { call: './large.mjs' } };
const nodes = Object.fromEntries(
  Array.from({ length: 20 }, (_, n) => [`n${n}`, { ...copy, needs: n > 0 ? [`n${n - 1}`] : [] }]),
);

const FUNCTIONS = `
export const wrap = ({ nodeId, with: { data } }) => ({ by: nodeId, data });
export function spoil({ needs, input, with: { at } }) {
  const { id } = structuredClone(needs.big).rows[at];
  const ids = [id, input.rows[at].id, needs.big.rows.length];
  input.rows[at + 1].id = needs.big.rows.reverse().pop().id;
  return ids;
}`;
const numbered = (count: number, name: string, node: (at: number) => object): object =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`${name}${at}`, node(at)]));
const wrapping = numbered(12, 'w', (at) => ({
  call: './functions.mjs#wrap',
  idempotent: true,
  needs: at > 0 ? [`w${at - 1}`] : [],
  with: { data: at > 0 ? `{{ needs.w${at - 1}.data }}` : '{{ input }}' },
}));
const reader = { needs: ['big'], idempotent: true };
const reading = (count: number): object => ({
  nodes: {
    big: { value: '{{ input }}' },
    ...numbered(count, 'template', (at) => ({
      needs: ['big'],
      value: `{{ needs.big.rows[${at}].id }}`,
      if: 'needs.big.rows != empty',
    })),
    ...numbered(count, 'call', (at) => ({ ...reader, call: './functions.mjs#spoil', with: { at } })),
    programs: { ...reader, each: `{{ needs.big.rows | slice: 0, ${count} }}`, run: ['wc', '-c'] },
  },
});
const rowsOf = (count: number): { id: number; name: string }[] =>
  Array.from({ length: count }, (_, id) => ({ id, name: `${randomBytes(20).toString('hex')} 😀` }));

let api: Served;
beforeAll(async () => {
  api = await serve({
    files: {
      'workflows/large.mjs': 'export default ({ input }) => input;',
      'workflows/functions.mjs': FUNCTIONS,
      'workflows/wrapping.json': { nodes: wrapping },
      'workflows/few.json': reading(1),
      'workflows/many.json': reading(6),
      'workflows/large.json': { nodes, output: 'done' },
    },
  });
});
afterAll(() => api.close());

async function finished(input, workflow = 'large') {
  const id = await api.start(workflow, input);
  await api.reach(id, 'COMPLETED');
  return id;
}

test('a large value that many steps share is stored once, and reads whole everywhere', async () => {
  // What looks like a reference inside a user's value is only data.
  const input = { text, $values: [[['text'], 'none']] };
  const id = await finished(input);
  const { database, ledger } = api.store;
  const sizes = await database.query<{ size: number }>(
    `SELECT length("data") AS "size" FROM "Event" WHERE "runId" = $1
      UNION ALL SELECT length("record") FROM "Node" WHERE "runId" = $1
      UNION ALL SELECT length("text") FROM "Value" WHERE "runId" = $1`,
    id,
  );
  expect(sizes.reduce((sum, { size }) => sum + size, 0)).toBeLessThan(2 * text.length);

  const run = await api.ask(
    'query($id: ID!) { run(id: $id) { node(id: "n7") { output } nodes(first: 1) { output } events(first: 1) { nodes { data } } } }',
    { id },
  );
  expect([run.node.output, run.nodes[0].output, run.events.nodes[0].data.input]).toEqual([input, input, input]);
  for (const compacts of [false, true]) {
    if (compacts) expect(await compactRun(api.store, id)).toBe(true);
    const { state, strategy } = await ledger.load(id);
    const { output, effects } = state.nodes.get('n7');
    expect([strategy, output, effects[0].job.needs]).toEqual(['REPLAY', input, { n6: input }]);
    expect((await verifyRun(api.store, id)).intact).toBe(true);
  }
});

test('a value that was edited is found, and never used', async () => {
  const id = await finished({ text });
  await api.store.database.query(`UPDATE "Value" SET "text" = replace("text", 'long', 'lung') WHERE "runId" = $1`, id);
  expect(await verifyRun(api.store, id)).toMatchObject({ intact: false, firstBadSeq: 1 });
  expect((await api.store.ledger.load(id)).strategy).toBe('ABORT');
});

test.each([
  ['text', { text: randomBytes(200_000).toString('hex') }],
  ['list', { rows: rowsOf(6000) }],
])('a %s that each step wraps anew is stored about once, with the records of its attempts', async (_, input) => {
  const id = await finished(input, 'wrapping');
  const sizes = await api.store.database.query<{ size: number }>(
    `SELECT length("sent") + length("received") AS "size" FROM "Exchange" WHERE "runId" = $1
      UNION ALL SELECT length("record") FROM "Run" WHERE "id" = $1
      UNION ALL SELECT length("text") FROM "Value" WHERE "runId" = $1`,
    id,
  );
  expect(sizes.reduce((sum, { size }) => sum + size, 0)).toBeLessThan(3 * JSON.stringify(input).length);

  const run = await api.ask(
    'query($id: ID!) { run(id: $id) { output node(id: "w5") { attempts { sent received } } } }',
    {
      id,
    },
  );
  expect(run.output).toEqual({ w11: { by: 'w11', data: input } });
  expect(run.node.attempts[0].sent.with).toEqual({ data: input });
  expect(run.node.attempts[0].received).toEqual({ output: { by: 'w5', data: input } });
  expect((await verifyRun(api.store, id)).intact).toBe(true);
});

test('more steps that read a large value do not write or parse it more often, and none sees what another changed', async () => {
  // The search index parses each input once, in the background, before the run is tallied.
  const indexed = () =>
    expect.poll(() => api.store.database.query('SELECT "id" FROM "Run" WHERE "tallied" = FALSE')).toEqual([]);
  await indexed();
  const [parse, stringify] = [vi.spyOn(JSON, 'parse'), vi.spyOn(JSON, 'stringify')];
  onTestFinished(() => void vi.restoreAllMocks());
  const passesOver = async (workflow: string): Promise<{ id: string; passes: number }> => {
    const id = await finished({ rows: rowsOf(2000) }, workflow);
    await indexed();
    const texts = [...parse.mock.calls.map(([text]) => text), ...stringify.mock.results.map(({ value }) => value)];
    vi.clearAllMocks();
    return { id, passes: texts.filter((text) => text?.length > 100_000).length };
  };
  const few = await passesOver('few');
  const many = await passesOver('many');
  expect(many.passes).toBe(few.passes);

  const { output } = await api.ask('query($id: ID!) { run(id: $id) { output } }', { id: many.id });
  expect([output.template5, output.call4, output.call5]).toEqual([5, [4, 4, 2000], [5, 5, 2000]]);
  expect(Number(output.programs[5])).toBeGreaterThan(2 * JSON.stringify(rowsOf(2000)).length);
});

test('a function gets the long integers of a large value as text', async () => {
  const query = 'mutation($input: JSON) { startRun(input: { workflow: "large", input: $input }) { id } }';
  const body = stringifyJson({ query, variables: { input: { text, id: 2n ** 63n + 1n } } });
  const { id } = (await (await api.request('/graphql', { body })).json()).data.startRun;
  await api.reach(id, 'COMPLETED');
  const { state } = await api.store.ledger.load(id);
  expect([state.input.id, state.nodes.get('n0').output.id]).toEqual([2n ** 63n + 1n, '9223372036854775809']);
});
