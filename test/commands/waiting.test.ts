import { expect, test } from 'vitest';
import { scratchProject } from '../support/index.ts';

test('`run` sits out a timer and stops at an event, which `send` gives and `recover` takes', async () => {
  const project = scratchProject();
  const nodes = { nap: { sleep: '200ms' }, paid: { needs: 'nap', wait: { event: 'paid', key: 7 }, timeout: '3d' } };
  const stopped = await project.exec('run', project.workflow('order', { nodes }), '--data', 'store');
  expect(stopped.code).toBe(4);
  expect(stopped.stdout).toMatch(/paid waits for the event "paid" with the key "7", until 2\d{3}-/);

  const send = (data) => project.json('--data', 'store', 'send', 'paid', '--key', '7', '--data', data);
  expect(await send('{cents')).toMatchObject({ code: 2, stderr: expect.stringContaining('is not JSON') });
  expect(await send('{"cents": 49}')).toMatchObject({ code: 0, value: { sent: true } });
  expect(await project.json('recover', '--data', 'store')).toMatchObject({
    code: 0,
    value: { runs: [{ output: { paid: { cents: 49 } } }] },
  });
});

test('`run` leaves a timer over `retry.maxWait`, and `recover` takes it up when it is due', async () => {
  const project = scratchProject();
  project.settings({ retry: { maxWait: '100ms' } });
  const left = await project.json('run', project.workflow('nap', { nodes: { nap: { sleep: '5m' } } }));
  expect(left).toMatchObject({ code: 4, value: { status: 'WAITING' } });
  const recovered = async () => (await project.json('recover')).value.runs;
  expect(await recovered()).toEqual([]);
  const clock = project.write('later.cjs', 'const { now } = Date; Date.now = () => now() + 300_000;');
  project.env.NODE_OPTIONS = `--require ./${clock}`;
  expect(await recovered()).toMatchObject([{ id: left.value.id, status: 'COMPLETED' }]);
});
