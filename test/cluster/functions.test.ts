import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { createRuntime } from '../../apps/cli/src/library.ts';
import { ROOT } from '../support/index.ts';
import { useCluster } from './cluster.ts';

const cluster = useCluster({});

test("workers leave a program's run to it, through an approval and its death", async () => {
  const { project, apis } = cluster;
  project.write(
    'program.mjs',
    `import { createRuntime } from '${pathToFileURL(`${ROOT}/dist/library.js`)}';
    const held = () => new Promise(() => console.log('held'));
    const nodes = { a: { call: () => 'before' }, b: { needs: 'a', call: held, idempotent: true, approve: true } };
    console.log(await (await createRuntime({ background: true })).runs.start({ name: 'job', nodes }));`,
  );
  const program = spawn(process.execPath, ['program.mjs'], { cwd: project.directory });
  onTestFinished(() => void program.kill('SIGKILL'));
  const id = String(await once(program.stdout, 'data')).trim();
  const { escalations } = await apis[0].reach(id, 'PAUSED');
  await Promise.all([once(program.stdout, 'data'), apis[0].resolve({ id: escalations[0].id, action: 'APPROVE' })]);
  program.kill('SIGKILL');

  const nodes = { a: { call: () => 'again' }, b: { needs: 'a', call: ({ needs }) => `${needs.a} and after` } };
  const { runs, close } = await createRuntime({ directory: project.directory, workflows: [{ name: 'job', nodes }] });
  onTestFinished(close);
  expect((await runs.wait(id)).output).toEqual({ b: 'before and after' });
});
