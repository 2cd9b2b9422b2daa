import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { waitingRuns } from '../store/replay-items.ts';
import { loadWorkflow } from '../workflows/index.ts';
import { isReplayAtRest } from './rest.ts';
import { brokenProject, LOAD_AND_TELL } from './testing/broken-project.ts';
import { replaySuite } from './testing/replay-suite.ts';

replaySuite(async () => undefined);

test.each([
  ['workflows', 'job.yaml'],
  ['workflows', 'another-name.yaml'],
  ['elsewhere', 'job.yaml'],
])('a replay runs %s/%s as it is now, and nothing while that is broken', async (folder, name) => {
  const { letters, runtime, file, ...project } = await brokenProject(LOAD_AND_TELL);
  rmSync(file('job.json'));
  mkdirSync(file(`../${folder}`), { recursive: true });
  const own = file(`../${folder}/${name}`);
  const write = (nodes: string) => writeFileSync(own, `name: job\nnodes: ${nodes}`);
  const work = '{ call: ../workflows/steps.mjs#work, idempotent: true }';
  write(`{ old: ${work} }`);
  project.break('do-old');
  const runId = await runtime.runs.start(await loadWorkflow(own, runtime.settings), { input: { n: 1 } });
  const ids = (await project.abort(runId)).map(({ id }) => id);
  project.mend('do-old');
  const replay = async () => letters.settled((await letters.replay({ ids })).id);

  for (const broken of ['{ mended: { cal: x } }', '{ mended: [']) {
    write(broken);
    const reason = expect.stringMatching(`^${folder}.${name}:`);
    expect((await letters.preview({ ids })).items).toMatchObject([{ action: 'SKIP', reason }]);
    expect(await replay()).toMatchObject({ failed: 1 });
  }
  write(`{ mended: ${work} }`);
  expect([await replay(), project.log()]).toMatchObject([{ succeeded: 1 }, ['do mended 1']]);
});

test.each([
  ['30s', false],
  ['3d', true],
])('a replay whose runs sleep %s, or wait for their turn behind that, is at rest: %s', async (sleep, wanted) => {
  const { letters, runtime, ...project } = await brokenProject(LOAD_AND_TELL, undefined, {
    workflow: { limit: { runs: 1 } },
  });
  project.break('do-tell');
  for (const n of [1, 2]) await project.fail(n);
  project.define({ nap: { sleep } });
  const { id } = await letters.replay({ filter: {}, perSecond: 1000 });
  await expect.poll(() => waitingRuns(runtime.store.database, id)).toHaveLength(2);
  expect(await isReplayAtRest(runtime.store, await letters.job(id))).toBe(wanted);
});
