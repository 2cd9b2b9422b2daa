import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePort, untilAnswered } from './postgres.ts';

/** A development server of its own on loopback, from `temporal` on the PATH. It keeps its data over a restart. */
export async function startTemporal() {
  const directory = mkdtempSync(join(tmpdir(), 'reweave-temporal-'));
  const [port, metricsPort] = [await freePort(), await freePort()];
  const address = `127.0.0.1:${port}`;
  const metricsUrl = `http://127.0.0.1:${metricsPort}/metrics`;
  const env = { PATH: process.env.PATH, HOME: directory, TEMPORAL_VERSION_CHECK_DISABLED: '1', DO_NOT_TRACK: '1' };
  const command = async (...args: string[]) =>
    (await promisify(execFile)('temporal', [...args, '--address', address], { env })).stdout;
  let server: ReturnType<typeof spawn> | undefined;

  function launch() {
    const flags = {
      ip: '127.0.0.1',
      port,
      'metrics-port': metricsPort,
      'db-filename': join(directory, 'temporal.db'),
      'dynamic-config-value': 'frontend.enableServerVersionCheck=false',
    };
    // Tests kill the server, never the machine.
    const pragmas = ['--sqlite-pragma=journal_mode=WAL', '--sqlite-pragma=synchronous=OFF'];
    const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
    const launched = spawn('temporal', ['server', 'start-dev', '--headless', ...args, ...pragmas], { env });
    let said = '';
    for (const stream of [launched.stdout, launched.stderr]) {
      stream.on('data', (text) => {
        said = (said + text).slice(-1000);
      });
    }
    // On a crowded machine its own services miss their start-up deadlines, and it gives up.
    server = launched.on('exit', () => {
      if (server !== launched) return;
      console.warn(`Temporal ended by itself, and is started again: ${said}`);
      launch();
    });
    return launched;
  }

  async function start() {
    await once(launch(), 'spawn');
    await untilAnswered(() => fetch(metricsUrl).then((reply) => reply.text()));
    await untilAnswered(() => command('operator', 'namespace', 'describe', '--namespace', 'default'));
  }

  async function stop() {
    const running = server;
    server = undefined;
    if (running?.kill('SIGKILL')) await once(running, 'exit');
  }

  await start();
  return {
    address,
    port,
    metricsUrl,
    pid: () => server?.pid,
    command,
    start,
    stop,
    async close() {
      await stop();
      rmSync(directory, { recursive: true, force: true });
    },
  };
}
