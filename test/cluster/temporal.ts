import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Client, Connection } from '@temporalio/client';
import { freePort, untilAnswered } from './postgres.ts';

/** A development server of its own on loopback, from `temporal` on the PATH. It keeps its data over a restart. */
export async function startTemporal() {
  const directory = mkdtempSync(join(tmpdir(), 'reweave-temporal-'));
  const [port, metricsPort] = [await freePort(), await freePort()];
  const address = `127.0.0.1:${port}`;
  const env = { PATH: process.env.PATH, HOME: directory, TEMPORAL_VERSION_CHECK_DISABLED: '1', DO_NOT_TRACK: '1' };
  const flags = [
    ...['--headless', '--ip=127.0.0.1', `--port=${port}`, `--metrics-port=${metricsPort}`],
    `--db-filename=${join(directory, 'temporal.db')}`,
    '--dynamic-config-value=frontend.enableServerVersionCheck=false',
    // Tests kill the server, never the machine.
    ...['--sqlite-pragma=journal_mode=WAL', '--sqlite-pragma=synchronous=OFF'],
  ];
  let server: ReturnType<typeof spawn> | undefined;

  /** It answers calls before it is fully up, and may still give up then. Only its banner says that it is. */
  function launch() {
    return new Promise((resolve, reject) => {
      let said = '';
      server = spawn('temporal', ['server', 'start-dev', ...flags], { env });
      server.stdout.on('data', (text) => String(text).includes('/metrics') && resolve(undefined));
      server.stderr.on('data', (text) => {
        said = (said + text).slice(-1000);
      });
      server.on('error', reject).on('exit', () => reject(new Error(`Temporal did not start: ${said}`)));
    });
  }

  // On a crowded machine its own services miss their start-up deadlines.
  const start = () => untilAnswered(launch);

  async function stop() {
    const running = server;
    server = undefined;
    if (running?.kill('SIGKILL')) await once(running, 'exit');
  }

  /** Fails the present attempt, so that it is tried again. The command's own `activity fail` would end it for good. */
  async function failActivity(workflowId: string, activityId: string) {
    const connection = await Connection.connect({ address });
    const failing = new Client({ connection }).activity.fail({ workflowId, activityId }, new Error('Taken for dead.'));
    await failing.finally(() => connection.close());
  }

  await promisify(execFile)('temporal', ['--version'], { env });
  await start();
  return {
    address,
    metricsUrl: `http://127.0.0.1:${metricsPort}/metrics`,
    pid: () => server?.pid,
    command: async (...args: string[]) =>
      (await promisify(execFile)('temporal', [...args, '--address', address], { env })).stdout,
    failActivity,
    start,
    stop,
    async close() {
      await stop();
      rmSync(directory, { recursive: true, force: true });
    },
  };
}
