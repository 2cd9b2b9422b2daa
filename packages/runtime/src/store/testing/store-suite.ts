import { describe, expect, test, vi } from 'vitest';
import type { Change } from '../changes.ts';
import { MIGRATIONS } from '../generated/migrations.ts';
import { FORMAT_VERSION, migrate } from '../migrate.ts';
import type { StoreSettings } from '../store.ts';
import { listTenants } from '../tenants.ts';
import { scratchStore } from './scratch-store.ts';
import { plain, ScriptedRun } from './scripted-run.ts';

/** Gives the settings of a new, empty place for tenants. */
export type NewPlace = () => Promise<StoreSettings>;

/** What must hold on either database. */
export function storeSuite(newPlace: NewPlace) {
  const open = async () => scratchStore(await newPlace());

  describe('commits', () => {
    test('events and rows are stored together, and both give the live state', async () => {
      const store = await open();
      const run = new ScriptedRun(store);
      await run.commit();
      const odd = { text: 'nul \0, half \ud800, quote \' " \\u0000 $1 ✓', big: 1e21 };
      expect(await run.step(0, odd).mutation().escalation().letter().commit({ durable: true })).toBe('stored');
      const loaded = await store.ledger.load(run.id);
      expect(loaded).toMatchObject({ strategy: 'REPLAY', head: run.head, damage: undefined });
      expect(plain([...loaded.state.nodes.values()])).toEqual(run.records.nodes);
      expect(await store.ledger.read(run.id)).toEqual(run.records);
      expect(await store.db.run.findMany()).toMatchObject([{ nodeCount: 3, headSeq: 6, level: 1, ownerId: 'owner' }]);
      expect(await store.ledger.read('absent')).toBeUndefined();
      await expect(store.ledger.load('absent')).rejects.toMatchObject({ code: 'NOT_FOUND' });
    });

    test('concurrent runs share a transaction', async () => {
      const store = await open();
      const transactions = vi.spyOn(store.database, 'commit');
      const runs = await Promise.all(Array.from({ length: 40 }, () => new ScriptedRun(store).finish()));
      expect(transactions).toHaveBeenCalledTimes(1);
      expect(await store.db.event.count()).toBe(runs.length * 8);
    });

    test('a commit that the database refuses fails alone, and leaves nothing', async () => {
      const store = await open();
      const [good, bad] = [new ScriptedRun(store), new ScriptedRun(store)];
      const commit = bad.prepare();
      commit.rows.Event.push(commit.rows.Event[0]);
      const thrower = store.journal.commit(() => expect.fail('No batch'));
      const results = await Promise.allSettled([good.commit(), store.journal.commit(() => commit), thrower]);
      expect(results.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'rejected']);
      expect(await store.db.run.findMany()).toMatchObject([{ id: good.id }]);
    });

    test('of those who claim a run one wins, and the old token writes nothing', async () => {
      const place = await newPlace();
      const [store, other] = [await scratchStore(place), await scratchStore(place)];
      const run = new ScriptedRun(store);
      await run.commit();
      const fences = await Promise.all(
        [store, other].map(({ ledger }, n) => ledger.claim(run.id, `heir${n}`, 'owner')),
      );
      expect(fences.sort()).toEqual([2, undefined]);
      expect(await run.step(0).letter().commit()).toBe('fenced');
      expect([await store.db.event.count(), await store.db.deadLetter.count()]).toEqual([1, 0]);
    });

    test.each([10, 2 ** 20])('a fenced commit among others leaves no row and no change (%i)', async (length) => {
      const place = await newPlace();
      const [store, other] = [await scratchStore(place), await scratchStore(place)];
      const heard: string[] = [];
      other.changes.subscribe(({ id }) => heard.push(id));
      const [lost, kept, fresh] = [1, 2, 3].map(() => new ScriptedRun(store));
      await Promise.all([lost.commit(), kept.commit()]);
      await other.ledger.claim(lost.id, 'heir', 'owner');
      const commits = [lost, kept, fresh].map((run) => {
        for (const index of [0, 1, 2]) run.step(index, String(index).repeat(length));
        return run.letter().prepare();
      });

      expect(await store.database.commit(commits)).toEqual(['fenced', 'stored', 'stored']);
      for (const run of [kept, fresh]) expect(plain(await store.ledger.read(run.id))).toEqual(run.records);
      const ofLost = { where: { runId: lost.id } };
      const { event, value, deadLetter } = store.db;
      expect(await Promise.all([event.count(ofLost), value.count(ofLost), deadLetter.count(ofLost)])).toEqual([
        1, 0, 0,
      ]);
      await expect.poll(() => heard).toEqual([lost.id, kept.id, kept.id, `${kept.id}.d1`, fresh.id, `${fresh.id}.d1`]);
    });

    test('a release leaves no owner and a time to wake, which a claim clears', async () => {
      const store = await open();
      const run = new ScriptedRun(store);
      await run.commit();
      await run.add('RunStatusChanged', { status: 'PAUSED' }).commit({ release: { wakeAt: 1e13 } });
      expect(await store.db.run.findFirst()).toMatchObject({ status: 'PAUSED', ownerId: null, wakeAt: 1e13 });
      expect(await store.ledger.claim(run.id, 'heir', null)).toBe(2);
      expect(await store.db.run.findFirst()).toMatchObject({ ownerId: 'heir', wakeAt: null });
    });

    test('a commit that is tried again is stored once, unless the run has been lost since', async () => {
      const store = await open();
      const run = new ScriptedRun(store, { key: 'k' });
      const commits = [run.prepare(), run.step(0).prepare()];
      for (const commit of commits.flatMap((one) => [one, one]))
        expect(await store.journal.commit(() => commit)).toBe('stored');
      expect(await store.db.event.count()).toBe(3);
      await store.ledger.claim(run.id, 'heir', 'owner');
      expect(await store.journal.commit(() => commits[1])).toBe('fenced');
    });

    test('a commit that would leave a gap in the log is refused', async () => {
      const run = new ScriptedRun(await open());
      await run.commit();
      run.step(0).prepare();
      expect(await run.step(1).commit()).toBe('fenced');
    });

    test.each(['order-17', 'a\0b', 'é'.repeat(5000)])('one key gives one run (%#)', async (key) => {
      const place = await newPlace();
      const [store, other] = [await scratchStore(place), await scratchStore(place)];
      const runs = [store, store, other].map((each) => new ScriptedRun(each, { key }));
      const results = await Promise.all(runs.map((run) => run.commit()));
      expect(results.toSorted()).toEqual(['duplicate', 'duplicate', 'stored']);
      expect(await store.ledger.findByKey('chain', key)).toBe(runs[results.indexOf('stored')].id);
      expect(await new ScriptedRun(store, { key: `${key}!` }).commit()).toBe('stored');
    });

    test('answers, observations and remembered fixes go with their commit, and what others marked stays', async () => {
      const store = await open();
      const { db } = store;
      const run = new ScriptedRun(store);
      const observation = {
        nodeId: 'n0',
        generation: 0,
        subject: 's',
        at: 1,
        scores: { a: 1 },
        inputHash: 'i',
        outputHash: 'o',
        wrong: false,
      };
      await run.escalation().commit({ observations: [observation] });
      await db.escalation.updateMany({ data: { announced: 1 } });
      await db.runRequest.create({ data: { id: 'q', runId: run.id, at: 1, request: '{}' } });
      const id = `${run.id}.e1`;
      const resolution = { at: 2, by: 'operator', fix: { id, fingerprint: 'f', by: 'operator', summary: 'Retry' } };
      const refusal = { code: 'CONFLICT', message: 'No' } as const;
      run.add('EscalationClosed', { id, status: 'RESOLVED', resolution });
      await run.commit({ answers: [{ requestId: 'q', refusal }], observations: [{ ...observation, wrong: true }] });
      expect(await db.escalation.findMany()).toMatchObject([{ status: 'RESOLVED', announced: 1, number: 1 }]);
      expect(await db.rememberedFix.findMany()).toMatchObject([{ id, workflow: 'chain', nodeId: 'n0' }]);
      expect(await db.observation.findMany()).toMatchObject([{ wrong: true, scores: '{"a":1}' }]);
      expect(await db.runRequest.findMany()).toMatchObject([{ answer: JSON.stringify(refusal) }]);
    });

    test('of two observations of one try in a commit, the later is kept', async () => {
      const store = await open();
      const blamed = { nodeId: 'n0', generation: 1, subject: 's', at: 1, inputHash: 'i', outputHash: 'o', wrong: true };
      const observations = [blamed, { ...blamed, at: 2, wrong: false }];
      expect(await new ScriptedRun(store).commit({ observations })).toBe('stored');
      expect(await store.db.observation.findMany()).toMatchObject([{ at: 2, wrong: false }]);
    });

    test('a column takes half a surrogate pair as U+FFFD, and keeps what only looks like one', async () => {
      const store = await open();
      const run = new ScriptedRun(store);
      run.state.head.title = 'whole 😀, half \ud83d, typed \\ud83d, both \\\ude00';
      expect(await run.commit()).toBe('stored');
      expect(await run.step(0).commit()).toBe('stored');
      const title = 'whole 😀, half \ufffd, typed \\ud83d, both \\\ufffd';
      expect(await store.db.run.findMany()).toMatchObject([{ title }]);
      expect((await store.ledger.read(run.id))?.head.title).toBe(run.state.head.title);
    });

    test('events cannot be edited or removed', async () => {
      const store = await open();
      await new ScriptedRun(store).finish();
      await expect(store.database.query(`UPDATE "Event" SET "data" = '{}'`)).rejects.toThrow('append-only');
      await expect(store.database.query('DELETE FROM "Event"')).rejects.toThrow('append-only');
    });

    test('closing waits for the commits that it was given', async () => {
      const place = await newPlace();
      const store = await scratchStore(place);
      const result = new ScriptedRun(store).commit();
      await store.close();
      expect(await result).toBe('stored');
      await expect(new ScriptedRun(store).commit()).rejects.toMatchObject({ code: 'UNAVAILABLE' });
    });
  });

  describe('changes', () => {
    test('reach this process at once and another soon after, once each, and no other tenant', async () => {
      const place = await newPlace();
      const stores = [await scratchStore(place), await scratchStore(place), await scratchStore(place, 'other')];
      const heard = stores.map(({ changes }) => {
        const list: Change[] = [];
        changes.subscribe((change) => list.push(change));
        return list;
      });
      const run = new ScriptedRun(stores[0]);
      await run.letter().commit();
      stores[0].changes.publish({ topic: 'token', id: 't' });
      const all = [
        { topic: 'run', id: run.id },
        { topic: 'deadLetter', id: `${run.id}.d1` },
        { topic: 'token', id: 't' },
      ];
      expect(heard[0]).toEqual(all);
      await expect.poll(() => heard[1]).toEqual(all);
      stores[1].changes.publish({ topic: 'task', id: 'last' });
      await expect.poll(() => heard[0].at(-1)?.id).toBe('last');
      expect(heard.map(({ length }) => length)).toEqual([4, 4, 0]);
    });

    test('old ones are pruned', async () => {
      const { database } = await open();
      await database.feed.send([{ topic: 'task', id: 'old' }]);
      await database.query('UPDATE "Change" SET "at" = 0');
      for (let n = 0; n < 256; n++) await database.feed.send([{ topic: 'task', id: 'new' }]);
      expect(await database.query('SELECT min("at") > 0 AS "pruned" FROM "Change"')).toEqual([
        { pruned: expect.toBeOneOf([1, true]) },
      ]);
    });
  });

  describe('opening', () => {
    test('several may open a new tenant at once, and tenants share nothing', async () => {
      const place = await newPlace();
      const [first, ...others] = await Promise.all(['a', 'a', 'a', 'b-2'].map((tenant) => scratchStore(place, tenant)));
      await new ScriptedRun(first).finish();
      expect(await Promise.all(others.map(({ db }) => db.run.count()))).toEqual([1, 1, 0]);
      expect(await listTenants(place)).toEqual(['a', 'b-2']);
    });

    test.each(['', '..', '../x', 'a/b', 'a\\b', 'Acme', 'a"b', 'a\n', 'x'.repeat(51)])(
      '%j is no tenant',
      async (name) => {
        await expect(scratchStore({}, name)).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
      },
    );

    test('a migration applies whole or not at all, and an older release then refuses the database', async () => {
      const place = await newPlace();
      const store = await scratchStore(place);
      const run = await new ScriptedRun(store).finish();
      const next = (sql: string) => migrate(store.database, [...MIGRATIONS[store.database.provider], sql]);
      const addColumn = 'ALTER TABLE "Run" ADD COLUMN "note" TEXT';
      await expect(next(`${addColumn}; NONSENSE`)).rejects.toThrow(/syntax/);
      await next(addColumn);
      expect(await store.ledger.read(run.id)).toEqual(run.records);
      await expect(scratchStore(place)).rejects.toThrow(
        new RegExp(`newer release.*format is ${FORMAT_VERSION + 1}.*Upgrade`),
      );
    });

    test('a signing key that is named must be set', async () => {
      await expect(scratchStore({ signingKeyEnv: 'KEY', env: {} })).rejects.toThrow('KEY, which is not set');
    });
  });
}
