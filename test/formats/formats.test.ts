import { expect, test } from 'vitest';
import { withStore } from '../../packages/runtime/src/store/index.ts';
import { FORMAT_VERSION } from '../../packages/runtime/src/store/migrate.ts';
import { scratchProject } from '../support/index.ts';
import { readFixture } from './fixture-files.ts';
import { flowsSuite } from './flows-suite.ts';

const FILE = '.reweave/default/reweave.db';
const formats = Array.from({ length: FORMAT_VERSION }, (_, place) => place + 1);

test.each(formats)('a database of format %i opens whole, and its paused run resumes', async (format) => {
  const project = scratchProject({ [FILE]: readFixture(`format-${format}.db`) });
  project.settings({ retention: '876000h' });
  const served = await project.serve();
  const { runs, deadLetters } = await served.ask(
    '{ runs { nodes { id } } deadLetters { nodes { runId category mode recovered } } }',
  );
  const [failed, paused, finished] = await Promise.all(runs.nodes.map(({ id }) => served.run(id)));

  expect(finished).toMatchObject({
    status: 'COMPLETED',
    output: { load: 'mirrored' },
    mutations: [{ type: 'LOOP_BACK' }, { type: 'REPLACE_NODE' }],
  });
  expect(failed).toMatchObject({ status: 'FAILED', nodes: [{ status: 'COMPENSATED' }, { status: 'FAILED' }] });
  expect(deadLetters.nodes).toEqual([{ runId: failed.id, category: 'TOOL', mode: 'EXECUTION', recovered: false }]);
  const search = 'query($search: String) { runs(filter: { search: $search }) { totalCount } }';
  await expect.poll(() => served.ask(search, { search: paused.id.slice(-7) })).toEqual({ runs: { totalCount: 1 } });

  await served.resolve({ id: paused.escalations[0].id, action: 'APPROVE' });
  const resumed = await served.reach(paused.id, 'COMPLETED');
  expect([resumed.output, resumed.nodes[0].attempts.length]).toEqual([{ confirm: 'confirmed booked' }, 1]);
  expect((await project.exec('verify')).code).toBe(0);

  const repaired = await withStore({ dataDirectory: project.path('.reweave') }, 'default', ({ database }) =>
    database.query('SELECT DISTINCT "nodeId" FROM "GraphMutation" ORDER BY 1'),
  );
  expect(repaired).toEqual([{ nodeId: 'load' }, { nodeId: 'pay' }]);
});

flowsSuite(async (project) => {
  project.write(FILE, readFixture('flows-2.db'));
  return {};
});
