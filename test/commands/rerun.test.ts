import { expect, test } from 'vitest';
import { expectRefusal, FLOW, projectWith, step } from './steps.ts';

test('`rerun` warns of a write of unknown outcome, and repeats one outside the named node only with --yes', async () => {
  const project = projectWith(
    `export const pay = () => { log('pay'); if (!existsSync(new URL('../release', import.meta.url))) throw new Error('No answer.'); };`,
    {
      price: { value: 1 },
      pay: step('pay', { needs: 'price', idempotent: false }),
    },
  );
  const { id, escalations } = (await project.json('run', FLOW)).value;
  await project.exec('decide', escalations[0].id, 'abort');
  project.write('release', '');

  const rerun = ['rerun', id, '--from', 'price'];
  expectRefusal(await project.exec(...rerun), /`pay` may or may not have had its side effect/, /add --yes/);
  expect(project.read('log')).toBe('pay\n');
  expect(await project.exec(...rerun, '--yes')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('may or may not'),
  });
  expect(project.read('log')).toBe('pay\npay\n');
});
