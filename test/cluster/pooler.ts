import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { account, freePort, type Postgres, untilAnswered } from './postgres.ts';

/** `pgbouncer` from the PATH, on loopback. With two sessions to a database, each serves every client in turn. */
export async function startPooler(postgres: Postgres, mode: 'transaction' | 'statement') {
  const [directory, port] = [mkdtempSync(join(tmpdir(), 'reweave-pooler-')), await freePort()];
  chmodSync(directory, 0o755);
  const settings = [
    '[databases]',
    `* = host=127.0.0.1 port=${postgres.port} user=reweave`,
    '[pgbouncer]',
    ...['listen_addr = 127.0.0.1', `listen_port = ${port}`, 'unix_socket_dir =', 'auth_type = any'],
    ...[`pool_mode = ${mode}`, 'default_pool_size = 2', 'server_round_robin = 1', 'max_client_conn = 200'],
  ];
  writeFileSync(join(directory, 'pgbouncer.ini'), `${settings.join('\n')}\n`);
  const pooler = spawn('pgbouncer', ['pgbouncer.ini'], { ...account(), cwd: directory, stdio: 'ignore' });
  await once(pooler, 'spawn');
  const before = (url: string) => url.replace(`:${postgres.port}/`, `:${port}/`);
  await untilAnswered(() => postgres.query('SELECT 1', before(postgres.url)));
  return {
    /** The address of that database through the pooler. */
    before,
    async close() {
      if (pooler.kill('SIGKILL')) await once(pooler, 'exit');
      rmSync(directory, { recursive: true });
    },
  };
}
