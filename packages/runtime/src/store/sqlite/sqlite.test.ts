import { cpSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { verifyRun } from '../maintenance/verify.ts';
import { scratchDirectory, scratchStore } from '../testing/scratch-store.ts';
import { ScriptedRun } from '../testing/scripted-run.ts';
import { Connection } from './connection.ts';

const request = (id: string, text = '{}') => ({ data: { id, runId: 'r', at: 1, request: text } });

/** A store, and another program's connection to its file. */
async function shared() {
  const dataDirectory = scratchDirectory();
  const store = await scratchStore({ dataDirectory });
  const outsider = new DatabaseSync(join(dataDirectory, 'default/reweave.db'));
  onTestFinished(() => void outsider.close());
  return { store, outsider };
}

test('SQLite is 3.51.3 or later, as earlier ones can lose a commit while another process checkpoints', async () => {
  const [{ version }] = await (await scratchStore()).database.query('SELECT sqlite_version() AS "version"');
  expect(version.localeCompare('3.51.3', 'en', { numeric: true })).toBeGreaterThanOrEqual(0);
});

describe("the stock adapters' faults", () => {
  test("no write is rolled back with another caller's transaction", async () => {
    const store = await scratchStore();
    let others: Promise<unknown> = Promise.resolve();
    const failing = store.db.$transaction(async (tx) => {
      await tx.runRequest.create(request('doomed'));
      others = Promise.all([store.db.runRequest.create(request('kept')), new ScriptedRun(store).commit()]);
      await sleep(50);
      throw new Error('Changed its mind');
    });
    await expect(failing).rejects.toThrow('Changed its mind');
    await others;
    expect([await store.db.runRequest.findMany(), await store.db.run.count()]).toMatchObject([[{ id: 'kept' }], 1]);
  });

  test('transactions keep the pragmas, and open no more files', async () => {
    const { db } = await scratchStore();
    const openFiles = () => readdirSync('/dev/fd').length;
    await db.run.count();
    const before = openFiles();
    for (let n = 0; n < 50; n++) await db.$transaction((tx) => tx.runRequest.create(request(`q${n}`)));
    expect(openFiles()).toBeLessThanOrEqual(before);
    expect(await db.$transaction((tx) => tx.$queryRaw`SELECT * FROM pragma_synchronous, pragma_journal_mode`)).toEqual([
      { synchronous: 1n, journal_mode: 'wal' },
    ]);
  });

  test('a transaction that reads and then writes is not failed by another process', async () => {
    const { store, outsider } = await shared();
    outsider.exec(`BEGIN IMMEDIATE; INSERT INTO "RunRequest" VALUES ('first', 'r', 1, '{}', NULL)`);
    const second = store.db.$transaction(async (tx) =>
      tx.runRequest.create(request(`after ${await tx.runRequest.count()}`)),
    );
    await sleep(400);
    outsider.exec('COMMIT');
    expect((await second).id).toBe('after 1');
  });
});

test('a locked database stops neither timers nor reads, is named after the wait, and loses nothing', async () => {
  const { store, outsider } = await shared();
  const run = new ScriptedRun(store);
  await run.commit();
  outsider.exec('BEGIN IMMEDIATE');
  const commit = run.step(0).prepare();
  const writes = Promise.allSettled([store.journal.commit(() => commit), store.db.runRequest.create(request('q'))]);
  const reads = sleep(100).then(() => Promise.all([store.db.run.count(), store.ledger.read(run.id)]));
  expect(await Promise.race([reads, writes])).toMatchObject([1, { head: { id: run.id } }]);
  const reason = expect.objectContaining({ code: 'UNAVAILABLE', message: expect.stringContaining('is locked') });
  expect(await writes).toEqual([
    { status: 'rejected', reason },
    { status: 'rejected', reason },
  ]);
  const retry = store.journal.commit(() => commit);
  await sleep(50);
  outsider.exec('COMMIT');
  expect([await retry, await verifyRun(store, run.id)]).toMatchObject(['stored', { intact: true, events: 3 }]);
});

test('a full disk writes nothing by halves, and work goes on when it clears', async () => {
  const store = await scratchStore();
  const run = new ScriptedRun(store);
  await run.commit();
  await store.database.query('PRAGMA max_page_count = 1');
  const large = 'x'.repeat(200_000);
  const commit = run.step(0, large).prepare({ durable: true });
  const full = { name: 'ReweaveError', code: 'UNAVAILABLE', message: expect.stringContaining('the disk is full') };
  expect(await store.isWritable()).toBe(true);
  await expect(store.journal.commit(() => commit)).rejects.toMatchObject(full);
  expect(await store.isWritable()).toBe(false);
  await expect(
    store.db.$transaction([
      store.db.runRequest.create(request('small')),
      store.db.runRequest.create(request('large', large)),
    ]),
  ).rejects.toMatchObject(full);
  expect([await store.db.runRequest.count(), await verifyRun(store, run.id)]).toMatchObject([
    0,
    { intact: true, events: 1 },
  ]);
  await store.database.query('PRAGMA max_page_count = 1000000');
  expect([await store.journal.commit(() => commit), await verifyRun(store, run.id)]).toMatchObject([
    'stored',
    { intact: true, events: 3 },
  ]);
  await expect.poll(() => store.isWritable()).toBe(true);
});

test('closing leaves everything in the one file', async () => {
  const [dataDirectory, copy] = [scratchDirectory(), scratchDirectory()];
  const store = await scratchStore({ dataDirectory });
  await new ScriptedRun(store).finish();
  await store.close();
  cpSync(join(dataDirectory, 'default/reweave.db'), join(copy, 'default/reweave.db'));
  expect(await (await scratchStore({ dataDirectory: copy })).db.run.count()).toBe(1);
});

test('a read-only database is named as such', async () => {
  const store = await scratchStore();
  await store.database.query('PRAGMA query_only = ON');
  expect(await store.isWritable()).toBe(false);
  await expect(new ScriptedRun(store).commit()).rejects.toThrow(/reweave\.db cannot be written.*read-only/);
});

test('only a durable commit is synced, unless the settings ask for all', async () => {
  const levels: unknown[] = [];
  const { atomically } = Connection.prototype;
  const spy = vi.spyOn(Connection.prototype, 'atomically').mockImplementation(function (this: Connection, work) {
    levels.push(...this.prepare('SELECT * FROM pragma_synchronous').all());
    return atomically.call(this, work);
  });
  onTestFinished(() => spy.mockRestore());
  for (const synchronous of ['normal', 'full'] as const) {
    const store = await scratchStore({ synchronous });
    for (const durable of [false, true, false]) await new ScriptedRun(store).commit({ durable });
  }
  expect(levels).toEqual([1, 2, 1, 2, 2, 2].map((synchronous) => ({ synchronous })));
});

test.each([
  ['text', (file: string) => writeFileSync(file, 'Notes. '.repeat(200)), 'is not a SQLite database'],
  ['a directory', (file: string) => mkdirSync(file), 'cannot be opened'],
  [
    "another program's database",
    (file: string) => new DatabaseSync(file).exec('CREATE TABLE orders (id)'),
    "another program's tables",
  ],
])('%s in the place of the database gets one message', async (_, put, message) => {
  const dataDirectory = scratchDirectory();
  mkdirSync(join(dataDirectory, 'default'));
  put(join(dataDirectory, 'default/reweave.db'));
  await expect(scratchStore({ dataDirectory })).rejects.toMatchObject({
    name: 'ReweaveError',
    message: expect.stringContaining(message),
  });
});

test('a data directory may have any name, but may not be a file', async () => {
  const dataDirectory = join(scratchDirectory(), "my data?#%20 'é'");
  expect(await new ScriptedRun(await scratchStore({ dataDirectory })).commit()).toBe('stored');
  await expect(scratchStore({ dataDirectory: join(dataDirectory, 'default/reweave.db') })).rejects.toThrow(
    'part of its path is a file',
  );
});
