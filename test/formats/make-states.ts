// `npx tsx test/formats/make-states.ts <checkout> [PostgreSQL URL]` has a checkout of release 0.1.0 bring a run to each
// state, and copies its database while they are at work, as a kill would leave it.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { dumpOf, writeFixture } from './fixture-files.ts';
import { INPUT, startService, WORKFLOWS } from './states.ts';

const [checkout, database] = process.argv.slice(2);
const from = (path: string) => import(resolve(checkout, 'packages', path));
const { backup, loadSettings, openRuntime, parseWorkflow } = await from('runtime/src/index.ts');
const { compactRun } = await from('runtime/src/recovery/compaction.ts');
const { reusable } = await from('engine/src/index.ts');

const directory = mkdtempSync(join(tmpdir(), 'reweave-fixture-'));
const service = await startService();
const { replies } = service;
const settings = await loadSettings({
  directory,
  // The seven runs that are held and the two that wait take every place, so the last is queued.
  config: { ...service.settings, database, retry: { delay: '1ms' }, limits: { activeRuns: 9 } },
  env: { PATH: process.env.PATH, ...service.env },
});
const { runs, store } = await openRuntime({ settings, tenant: 'default' });

async function until(holds: () => unknown): Promise<void> {
  while (!(await holds())) await sleep(20);
}
const define = (name: string) => parseWorkflow(WORKFLOWS[name], { name, directory: '/' }, settings);
const start = async (name: string, options = {}) => runs.start(await define(name), { input: INPUT, ...options });

async function rest(name: string): Promise<string> {
  const id = await start(name);
  await runs.rested(id);
  return id;
}
const decide = (id: string, decision: object) =>
  runs.request(id, { type: 'resolve', escalationId: `${id}.e1`, decision: { by: 'operator', ...decision } });

async function abort(name: string): Promise<string> {
  const id = await rest(name);
  await decide(id, { action: 'ABORT' });
  await runs.rested(id);
  return id;
}

/** Leaves that request unanswered. */
async function hold(request: string, act: () => Promise<unknown>): Promise<void> {
  const earlier = service.count(request);
  replies.set(request, 'never');
  await act();
  await until(() => service.count(request) > earlier);
}

for (const name of ['dropped', 'failed', 'paused', 'remembered', 'replay']) replies.set(name, { status: 500 });
replies.set('parked', { status: 503 });
replies.set('backoff', { status: 429, headers: { 'retry-after': '20' } });
const overflow = { code: 'context_length_exceeded', message: "This model's maximum context length is 1 token." };
replies.set('alpha-omega', { status: 400, body: { error: overflow } });

for (const name of ['finished', 'dropped', 'paused', 'approval', 'parked']) await rest(name);
await compactRun(store, await rest('compacted'));
await abort('failed');
const remembered = await rest('remembered');
replies.delete('remembered');
await decide(remembered, { action: 'RETRY', remember: true });
await runs.rested(remembered);

const [replayed, approved, undoing] = [await abort('replay'), await rest('approved'), await rest('undoing')];
const reused = reusable((await store.ledger.load(replayed)).state, await define('replay'));
await hold('replay-hold', () => start('replay', { replay: { of: replayed, reused } }));
await hold('approved', () => decide(approved, { action: 'APPROVE' }));
await hold('undo-undoing-first', () => decide(undoing, { action: 'ABORT' }));
await hold('omega', () => start('split'));
for (const name of ['killed', 'unsafe', 'checking']) await hold(name, () => start(name));
await start('task');
await start('backoff');
await until(() => store.db.node.count({ where: { status: 'RETRYING' } }));
await until(() => store.db.node.count({ where: { id: 'read:1', status: 'COMPLETED' } }));
await start('queued');

if (database) writeFixture('states-1.sql', dumpOf(database));
else writeFixture('states-1.db', readFileSync((await backup(store, join(directory, 'backup'))).file));
console.table(await store.database.query('SELECT "workflow", "status", "ownerId" FROM "Run" ORDER BY "id"'));
rmSync(directory, { recursive: true });
process.exit();
