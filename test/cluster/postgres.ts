import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** The benchmarks start these servers too, and Vitest's own waiting works only in a test. */
export async function untilAnswered(ask: () => Promise<unknown>, deadline = Date.now() + 120_000) {
  await ask().catch(async (error) => {
    if (Date.now() > deadline) throw error;
    await sleep(200);
    await untilAnswered(ask, deadline);
  });
}

/** PostgreSQL and its pooler will not run as root. */
export function account() {
  const id = (flag: string) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return process.getuid?.() === 0 ? { uid: id('-u'), gid: id('-g') } : undefined;
}

/** A server of its own on loopback, from `initdb` and `postgres` on the PATH. */
export async function startPostgres({ durable = false } = {}) {
  const [directory, port, user] = [mkdtempSync(join(tmpdir(), 'reweave-postgres-')), await freePort(), account()];
  if (user) chownSync(directory, user.uid, user.gid);
  const options = { ...user, cwd: directory };
  execFileSync(
    'initdb',
    ['-D', 'data', '-U', 'reweave', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync'],
    options,
  );
  const urlOf = (database: string) => `postgresql://reweave@127.0.0.1:${port}/${database}`;
  let server: ReturnType<typeof spawn> | undefined;
  let databases = 0;

  async function query(text: string, url = urlOf('postgres')) {
    const client = new pg.Client(url);
    await client.connect();
    return (await client.query(text).finally(() => client.end())).rows;
  }

  async function start() {
    const settings = ['listen_addresses=127.0.0.1', `port=${port}`, 'unix_socket_directories='];
    // Tests kill the server, never the machine. A small WAL keeps its recovery short.
    if (!durable) settings.push('shared_buffers=16MB', 'fsync=off', 'max_wal_size=48MB');
    server = spawn('postgres', ['-D', 'data', ...settings.flatMap((line) => ['-c', line])], {
      ...options,
      stdio: 'ignore',
    });
    await untilAnswered(() => query('SELECT 1'));
  }

  /** With no shutdown checkpoint, so the next start recovers as after a crash. */
  async function stop() {
    const running = server;
    server = undefined;
    if (running?.kill('SIGQUIT')) await once(running, 'exit');
  }

  await start();
  return {
    port,
    pid: () => server?.pid,
    url: urlOf('postgres'),
    query,
    start,
    stop,
    restart: () => stop().then(start),
    /** Gives the URL of a new, empty database. */
    async createDatabase() {
      const name = `test${++databases}`;
      await query(`CREATE DATABASE ${name}`);
      return urlOf(name);
    },
    async close() {
      await stop();
      rmSync(directory, { recursive: true, force: true });
    },
  };
}

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;
