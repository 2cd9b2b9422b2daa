import { expect, onTestFinished, test } from 'vitest';
import { FLOW, projectWith, step } from '../commands/steps.ts';
import { startPostgres } from './postgres.ts';

test('`reweave move` takes a paused run and its file to PostgreSQL, where it goes on', async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.close());
  const project = projectWith(
    `export const work = async ({ input, readFile }) => String(await readFile(input.note));`,
    { work: step('work', { approve: true }) },
  );
  const { id, escalations } = (await project.json('run', FLOW, '--file', `note=${project.write('note.txt', 'done')}`))
    .value;

  project.settings({ database: await postgres.createDatabase() });
  expect(await project.json('move')).toMatchObject({ code: 0, value: { runs: 1, damaged: [] } });
  const served = await project.serve();
  await served.resolve({ id: escalations[0].id, action: 'APPROVE' });
  expect((await served.reach(id, 'COMPLETED')).output).toEqual({ work: 'done' });
  expect((await project.json('verify')).value).toMatchObject({ intact: true, runs: 1 });
});
