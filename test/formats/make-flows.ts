// `npx tsx test/formats/make-flows.ts [PostgreSQL URL]` brings a run of each of `FLOWS` halfway, and copies the database
// while one is at work, as a kill would leave it.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { backup, loadSettings, openRuntime, parseWorkflow } from '@reweave/runtime';
import { FORMAT_VERSION } from '../../packages/runtime/src/store/migrate.ts';
import { storeEvent } from '../../packages/runtime/src/store/sent-events.ts';
import { dumpOf, writeFixture } from './fixture-files.ts';
import { FLOWS, inputOf } from './flows.ts';
import { startService } from './states.ts';

const [database] = process.argv.slice(2);
const directory = mkdtempSync(join(tmpdir(), 'reweave-fixture-'));
const service = await startService();
const settings = await loadSettings({
  directory,
  config: { ...service.settings, database },
  env: { PATH: process.env.PATH, ...service.env },
});
const { runs, store } = await openRuntime({ settings, tenant: 'default' });

async function until(holds: () => unknown): Promise<void> {
  while (!(await holds())) await sleep(20);
}
async function start(name: string): Promise<string> {
  return runs.start(await parseWorkflow(FLOWS[name], { name, directory: '/' }, settings), { input: inputOf(name) });
}

const call = { id: 'call_1', type: 'function', function: { name: 'refund', arguments: '{}' } };
const message = { role: 'assistant', content: null, tool_calls: [call] };
service.replies.set('agent', { status: 200, body: { choices: [{ index: 0, message, finish_reason: 'tool_calls' }] } });
service.replies.set('killed-b', 'never');

for (const name of Object.keys(FLOWS).filter((name) => name !== 'killed')) await runs.rested(await start(name));
await storeEvent(store, { name: 'status', data: { ready: false } }, Date.now());
await until(async () => {
  const { id, status } = await store.db.run.findFirstOrThrow({ where: { workflow: 'rounds' } });
  return status === 'WAITING' && store.db.event.count({ where: { runId: id, type: 'NodeCompleted' } });
});
await start('killed');
await until(() => service.count('killed-b'));

const name = `flows-${FORMAT_VERSION}`;
if (database) writeFixture(`${name}.sql`, dumpOf(database));
else writeFixture(`${name}.db`, readFileSync((await backup(store, join(directory, 'backup'))).file));
console.table(await store.database.query('SELECT "workflow", "status", "ownerId" FROM "Run" ORDER BY "id"'));
rmSync(directory, { recursive: true });
process.exit();
