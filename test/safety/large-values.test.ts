import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Served, serve } from '../../apps/api/src/testing/served.ts';
import { compactRun } from '../../packages/runtime/src/store/maintenance/compaction.ts';
import { verifyRun } from '../../packages/runtime/src/store/maintenance/verify.ts';

const text = 'a long line of text\n'.repeat(5000);
const copy = { call: './large.mjs', idempotent: true, undo: { call: './large.mjs' } };
const nodes = Object.fromEntries(
  Array.from({ length: 20 }, (_, n) => [`n${n}`, { ...copy, needs: n > 0 ? [`n${n - 1}`] : [] }]),
);

let api: Served;
beforeAll(async () => {
  api = await serve({
    files: {
      'workflows/large.mjs': 'export default ({ input }) => input;',
      'workflows/large.json': { nodes, output: 'done' },
    },
  });
});
afterAll(() => api.close());

async function finished(input) {
  const id = await api.start('large', input);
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
