import { afterAll, beforeAll, expect, test } from 'vitest';
import { expectRefusal, FLOW, projectWith, step } from '../commands/steps.ts';
import { startGateway } from './gateway.ts';
import { freePort } from './postgres.ts';
import { type Services, startServices, startWorker } from './services.ts';

let services: Services;
beforeAll(async () => {
  services = await startServices();
});
afterAll(() => services?.close());

const STEPS = `export const work = async ({ input }) => { log('work'); if (input.wait) await untilReleased(); return 'done'; };`;

test('PostgreSQL alone: a server that is killed takes its run up again', async () => {
  const project = projectWith(STEPS);
  project.settings({ database: await services.postgres.createDatabase() });
  const served = await project.serve();
  const id = await served.startRun('flow', { wait: true });
  await expect.poll(() => project.read('log')).toBe('work\n');
  await served.stop('SIGKILL');
  project.write('release', '');
  expect((await (await project.serve()).reach(id, 'COMPLETED')).output).toEqual({ work: 'done' });
});

test("a moved tenant's paused run goes on in a cluster, over mutual TLS and with an API key", async () => {
  const project = projectWith(STEPS, { work: step('work', { approve: true }) });
  const { id, escalations } = (await project.json('run', FLOW)).value;
  const { database, temporal } = await services.settings();
  const secured = await startGateway(project, temporal.address, 'the-right-key');
  project.settings({ database, temporal: { ...temporal, ...secured, apiKeyEnv: 'TEMPORAL_KEY' } });
  project.env.TEMPORAL_KEY = 'a-wrong-key';
  expect((await project.json('move')).value).toMatchObject({ runs: 1, damaged: [] });
  const refused = project.start('worker');
  await expect.poll(() => refused.stderr).toMatch(/refused this client. Check `temporal.apiKeyEnv`/);
  expect(await refused.stop()).toMatchObject({ code: 0, stderr: expect.not.stringContaining('a-wrong-key') });

  project.env.TEMPORAL_KEY = 'the-right-key';
  const [served] = await Promise.all([project.serve(), startWorker(project)]);
  await served.resolve({ id: escalations[0].id, action: 'APPROVE' });
  expect((await served.reach(id, 'COMPLETED')).output).toEqual({ work: 'done' });
});

test('a worker names what it waits for, and starts once that is there', async () => {
  const project = projectWith(STEPS);
  const { temporal } = await services.settings();
  project.settings({ database: `${services.postgres.url}_late`, temporal: { ...temporal, namespace: 'late' } });
  const worker = project.start('worker');
  await expect.poll(() => worker.stderr).toMatch(/(?=.*has no such namespace)(?=.*has no such database)/s);
  await services.postgres.query('CREATE DATABASE postgres_late');
  await services.temporal.command('operator', 'namespace', 'create', '--namespace', 'late');
  expect(await worker.firstLine()).toContain(`Taking runs from the task queue ${temporal.taskQueue}`);
  expect(await project.json('run', FLOW)).toMatchObject({ code: 0, value: { status: 'COMPLETED' } });
});

test('`reweave run` says that Temporal cannot be reached, and keeps its run', async () => {
  const project = projectWith(STEPS);
  const { database } = await services.settings();
  project.settings({ database, temporal: { address: `127.0.0.1:${await freePort()}` } });
  const running = project.start('run', FLOW, '--json');
  await expect.poll(() => running.stderr).toMatch(/Temporal at 127\.0\.0\.1:\d+ cannot be reached/);
  expect(JSON.parse((await running.stop('SIGINT')).stdout).status).toBe('EXECUTING');
  expect(project.read('log')).toBe('');
});

test.each([
  [undefined, /settings need `database` and `temporal`/],
  [{ apiKeyEnv: 'UNSET' }, /apiKeyEnv names UNSET, which is not set/],
  [{ tls: { caFile: 'absent.pem' } }, /caFile names .*absent\.pem, which cannot be read/],
  [{ tls: { certFile: 'reweave.yaml' } }, /needs both|keyFile/],
])('a worker refuses the setting %j', async (temporal, message) => {
  const project = projectWith(STEPS);
  const { address } = services.temporal;
  project.settings({ database: services.postgres.url, temporal: temporal && { address, ...temporal } });
  expectRefusal(await project.exec('worker'), message);
});
