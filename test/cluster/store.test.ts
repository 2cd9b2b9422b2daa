import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { moveTenant, verifyRun } from '@reweave/runtime';
import pg from 'pg';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { replaySuite } from '../../packages/runtime/src/dead-letters/testing/replay-suite.ts';
import { pacerSuite } from '../../packages/runtime/src/rates/testing/pacer-suite.ts';
import { compactRun } from '../../packages/runtime/src/store/maintenance/compaction.ts';
import { integritySuite } from '../../packages/runtime/src/store/testing/integrity-suite.ts';
import { scratchDirectory, scratchStore } from '../../packages/runtime/src/store/testing/scratch-store.ts';
import { ScriptedRun } from '../../packages/runtime/src/store/testing/scripted-run.ts';
import { storeSuite } from '../../packages/runtime/src/store/testing/store-suite.ts';
import { upkeepSuite } from '../../packages/runtime/src/store/testing/upkeep-suite.ts';
import { type Postgres, startPostgres } from './postgres.ts';

let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres?.close());

const newPlace = async () => ({ dataDirectory: scratchDirectory(), database: await postgres.createDatabase() });
const UNAVAILABLE = { name: 'ReweaveError', code: 'UNAVAILABLE' };

storeSuite(newPlace);
integritySuite(newPlace);
upkeepSuite(newPlace);
pacerSuite(newPlace);
replaySuite(() => postgres.createDatabase());

// The schema engine cannot inspect PostgreSQL through the adapter, so SQLite, which it does check, is the measure.
test('the migrations give the same columns and indexes as on SQLite', async () => {
  const [{ database: sqlite }, { database: server }] = [await scratchStore(), await scratchStore(await newPlace())];
  // Each has its own index for search.
  const names = async (rows: Promise<{ name: string }[]>) =>
    (await rows)
      .map(({ name }) => name)
      .filter((name) => !/^_Run|_trigrams$/.test(name))
      .sort();
  const local = await names(
    sqlite.query(`SELECT t.name || '.' || c.name || iif(c."notnull", '', '?') AS name
      FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'
      UNION SELECT name FROM sqlite_schema WHERE type = 'index' AND sql IS NOT NULL`),
  );
  const remote = await names(
    server.query(`SELECT table_name || '.' || column_name || CASE is_nullable WHEN 'YES' THEN '?' ELSE '' END AS name
      FROM information_schema.columns WHERE table_schema = current_schema()
      UNION SELECT indexname::text FROM pg_indexes WHERE schemaname = current_schema() AND indexname NOT LIKE '%pkey'`),
  );
  expect(local).toContain('Run.ownerId?');
  expect(remote).toEqual(local);
});

test('a crash of the server loses no commit and no change, and is named while it lasts', async () => {
  const place = await newPlace();
  const [store, other] = [await scratchStore(place), await scratchStore(place)];
  const heard: string[] = [];
  other.changes.subscribe(({ id }) => heard.push(id));
  const run = new ScriptedRun(store);
  await run.commit();
  await expect.poll(() => heard).toEqual([run.id]);

  await postgres.stop();
  const commit = run.step(0).prepare();
  store.changes.publish({ topic: 'token', id: 'while down' });
  const secret = { ...place, database: place.database.replace('@', ':hunter2@') };
  const failures = await Promise.allSettled([
    store.journal.commit(() => commit),
    store.db.run.count(),
    store.db.$transaction((tx) => tx.run.count()),
    store.ledger.load(run.id),
    scratchStore(secret),
  ]);
  await postgres.start();
  const message = expect.stringMatching(/^PostgreSQL at 127\.0\.0\.1:\d+\/\w+ cannot be reached/);
  expect(failures).toMatchObject(failures.map(() => ({ reason: { ...UNAVAILABLE, message } })));

  expect(await store.journal.commit(() => commit)).toBe('stored');
  expect(await verifyRun(other, run.id)).toMatchObject({ intact: true, events: 3 });
  await expect.poll(() => heard.toSorted()).toEqual([run.id, run.id, 'while down']);
});

test('a commit whose acknowledgement is lost is answered `stored` when it is tried again', async () => {
  let cutting = false;
  const relay = createServer((client) => {
    const server = connect(postgres.port, '127.0.0.1');
    for (const socket of [client, server])
      socket.on('error', () => {}).on('close', () => [client.destroy(), server.destroy()]);
    client.pipe(server);
    server.on('data', (reply) => (cutting && reply.includes('COMMIT\0') ? client.destroy() : client.write(reply)));
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  onTestFinished(() => void relay.close());
  const database = (await postgres.createDatabase()).replace(
    `:${postgres.port}`,
    `:${(relay.address() as AddressInfo).port}`,
  );
  const store = await scratchStore({ database });
  const run = new ScriptedRun(store, { key: 'k' });
  for (const commit of [run.prepare(), run.step(0).prepare()]) {
    cutting = true;
    await expect(store.journal.commit(() => commit)).rejects.toMatchObject(UNAVAILABLE);
    cutting = false;
    expect(await store.db.event.count()).toBe(commit.head.seq);
    expect(await store.journal.commit(() => commit)).toBe('stored');
  }
  expect(await verifyRun(store, run.id)).toMatchObject({ intact: true, events: 3 });
});

test('a change is heard although a later transaction committed before it', async () => {
  const place = await newPlace();
  const [store, other] = [await scratchStore(place), await scratchStore(place)];
  const heard: string[] = [];
  other.changes.subscribe(({ id }) => heard.push(id));
  await store.database.writing(async (sql) => {
    const insert = `INSERT INTO "Change" VALUES (pg_current_xact_id()::text::bigint, 'slow', $1, $2)`;
    await sql.query(insert, Date.now(), '[{"topic":"run","id":"slow"}]');
    store.changes.publish({ topic: 'run', id: 'quick' });
    await expect.poll(() => heard).toEqual(['quick']);
  });
  await expect.poll(() => heard).toEqual(['quick', 'slow']);
});

test('changes in a dump from a server with more transactions behind it block no write, and are not heard', async () => {
  const place = await newPlace();
  const { database } = await scratchStore(place);
  await database.query(
    `INSERT INTO "Change" SELECT pg_current_xact_id()::text::bigint + "n", 'dumped', $1, $2 FROM generate_series(1, 5000) "n"`,
    Date.now(),
    '[{"topic":"run","id":"dumped"}]',
  );
  const [store, other] = [await scratchStore(place), await scratchStore(place)];
  const heard: string[] = [];
  other.changes.subscribe(({ id }) => heard.push(id));
  await store.database.feed.send([{ topic: 'run', id: 'new' }]);
  await expect.poll(() => heard).toEqual(['new']);
});

test("a run's commits share one prepared statement, which notifies listeners", async () => {
  const place = await newPlace();
  const store = await scratchStore(place);
  const listener = new pg.Client(place.database);
  await listener.connect();
  onTestFinished(() => listener.end());
  await listener.query('LISTEN reweave_default');
  const run = new ScriptedRun(store);
  await Promise.all([run.commit(), once(listener, 'notification')]);

  // Each connection counts for itself, and the pool hands out any.
  let index = 0;
  const mostUses = async () => {
    await run.add('RunStatusChanged', { status: index++ % 2 ? 'EXECUTING' : 'PAUSED' }).commit();
    return (await store.database.query('SELECT max(generic_plans) AS "uses" FROM pg_prepared_statements'))[0].uses;
  };
  await expect.poll(mostUses).toBeGreaterThan(2);
});

test('a database or a user that is not there is named', async () => {
  await expect(scratchStore({ database: `${postgres.url}_typo` })).rejects.toThrow('has no such database');
  await expect(scratchStore({ database: postgres.url.replace('//reweave', '//typo') })).rejects.toThrow(
    'refused the user',
  );
});

test('a tenant moves from SQLite with its signed chains, once no run has an owner', async () => {
  const place = { ...(await newPlace()), signingKeyEnv: 'KEY', env: { KEY: 'a key for tests' } };
  const local = await scratchStore({ ...place, database: undefined });
  const done = await new ScriptedRun(local, { nodes: 40, key: 'k' }).mutation().letter().finish();
  await compactRun(local, done.id);
  const paused = new ScriptedRun(local).escalation();
  await paused.commit();
  await expect(moveTenant(place, 'default')).rejects.toThrow(`Run ${paused.id} has an owner`);
  await paused.add('RunStatusChanged', { status: 'PAUSED' }).commit({ release: {} });

  expect(await moveTenant(place, 'default')).toEqual({ runs: 2, damaged: [] });
  paused.store = await scratchStore(place);
  const order = { orderBy: { id: 'asc' } } as const;
  expect(await paused.store.db.run.findMany(order)).toEqual(await local.db.run.findMany(order));
  expect((await paused.takeOver(null)).strategy).toBe('REPLAY');
  expect(await paused.step(0).commit()).toBe('stored');
  await expect(moveTenant(place, 'default')).rejects.toThrow('already holds data');
});
