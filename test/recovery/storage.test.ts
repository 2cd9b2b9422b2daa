import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { nodeStatusOf } from '@reweave/engine';
import { verifyRun } from '@reweave/runtime';
import { expect, test } from 'vitest';
import { stage } from './stage.ts';

/** Each makes the runtime's writes fail, and gives what clears that. */
const FAULTS = {
  async 'the disk is full'({ store: { database } }) {
    // A limit on pages gives SQLite's own error for a full disk.
    await database.query('PRAGMA max_page_count = 1');
    return () => database.query('PRAGMA max_page_count = 1000000');
  },
  async 'is locked'({ settings }) {
    const outsider = new DatabaseSync(join(settings.dataDirectory, 'default', 'reweave.db'), { timeout: 5000 });
    outsider.exec('BEGIN IMMEDIATE');
    return () => {
      outsider.exec('COMMIT');
      outsider.close();
    };
  },
};

test.each(Object.keys(FAULTS))('while the database says "%s" a run waits, and loses nothing', async (fault) => {
  const { project, open, define, service, store, logged, read, reach } = await stage();
  const large = 'x'.repeat(300_000);
  const ask = `export default async ({ with: { url } }) => (await fetch(url)).ok && 'x'.repeat(${large.length});`;
  project.write('workflows/ask.mjs', ask);
  const a = { call: './ask.mjs', with: { url: service.post('do/a').http.url } };
  const workflow = await define({ nodes: { a, b: service.act({ needs: ['a'] }) } });
  const release = service.hold('do a');
  const runtime = await open('serve');
  const runId = await runtime.runs.start(workflow);
  await service.reached('do a');

  const clear = await FAULTS[fault](runtime);
  release();
  const refusal = { code: 'UNAVAILABLE', message: expect.stringContaining(fault) };
  await expect(runtime.runs.start(workflow, { input: { large } })).rejects.toMatchObject(refusal);
  await expect.poll(() => logged.join('\n')).toMatch(new RegExp(`waits for its store.*${fault}`));
  expect([service.seen(), nodeStatusOf((await read(runId)).nodes[0])]).toEqual([['do a'], 'RUNNING']);

  await clear();
  const { nodes, deadLetters } = await reach(runId, 'COMPLETED');
  expect([service.seen(), nodes[0].output === large, deadLetters]).toEqual([['do a', 'do b'], true, []]);
  expect([await verifyRun(store, runId), await store.db.run.count()]).toMatchObject([{ intact: true }, 1]);
});

test('a corrupt database ends the run with its cause, and is not tried again', async () => {
  const { open, define, service, settings, logged } = await stage();
  const release = service.hold('do a');
  const runtime = await open('serve');
  const { database } = runtime.store;
  const runId = await runtime.runs.start(
    await define({ nodes: { a: service.act(), b: service.act({ needs: ['a'] }) } }),
  );
  await service.reached('do a');

  const [{ rootpage }] = await database.query(`SELECT rootpage FROM sqlite_schema WHERE name = 'Event'`);
  await database.query('PRAGMA wal_checkpoint(TRUNCATE)');
  // From another process, since closing a file drops all of this one's locks on it.
  const file = join(settings.dataDirectory, 'default', 'reweave.db');
  execFileSync('dd', ['if=/dev/zero', `of=${file}`, 'bs=4096', `seek=${rootpage - 1}`, 'count=1', 'conv=notrunc'], {
    stdio: 'ignore',
  });
  await database.query('PRAGMA shrink_memory');
  release();

  await expect(runtime.runs.rested(runId)).rejects.toThrow('is corrupt');
  await expect.poll(() => logged.join('\n')).toMatch(/Recovery has stopped.*is corrupt/);
  expect([service.seen(), await runtime.store.isWritable()]).toEqual([['do a'], false]);
});
