import { recordsOf } from '@reweave/engine';
import { describe, expect, test } from 'vitest';
import { compacted, dataDigestOf, linkHash } from '../chain.ts';
import type { Store } from '../index.ts';
import { compactRun, takeSnapshot } from '../maintenance/compaction.ts';
import { signRuns, verifyRun, verifyRuns } from '../maintenance/verify.ts';
import { allowTampering, scratchStore } from './scratch-store.ts';
import { plain, ScriptedRun } from './scripted-run.ts';
import type { NewPlace } from './store-suite.ts';

const SIGNED = { signingKeyEnv: 'KEY', env: { KEY: 'a key for tests' } };
const EDIT_EVENT = `UPDATE "Event" SET "data" = replace("data", 'result 1', 'result X') WHERE "runId" = $1`;
const EDIT_ROW = `UPDATE "Node" SET "record" = replace("record", 'result 1', 'result X') WHERE "runId" = $1 AND "id" = 'n1'`;

/** Statements, and the first bad event that they leave. The log has 7 events. */
const DAMAGE: [string, string[], number][] = [
  ['edited data', [EDIT_EVENT], 5],
  ['an edited time', ['UPDATE "Event" SET "at" = "at" + 1 WHERE "runId" = $1 AND "seq" = 2'], 2],
  ['an edited type', [`UPDATE "Event" SET "type" = 'NodeSkipped' WHERE "runId" = $1 AND "seq" = 3`], 3],
  ['a removed event', ['DELETE FROM "Event" WHERE "runId" = $1 AND "seq" = 4'], 4],
  ['a cut-off log', ['DELETE FROM "Event" WHERE "runId" = $1 AND "seq" > 5'], 6],
  ['an empty log', ['DELETE FROM "Event" WHERE "runId" = $1'], 1],
  [
    'reordered events',
    [
      'UPDATE "Event" SET "seq" = -"seq" WHERE "runId" = $1 AND "seq" IN (3, 4)',
      'UPDATE "Event" SET "seq" = 7 + "seq" WHERE "runId" = $1 AND "seq" < 0',
    ],
    3,
  ],
  ['an edited head', [`UPDATE "Run" SET "headHash" = 'x' WHERE "id" = $1`], 7],
  ['a head that was moved back', ['UPDATE "Run" SET "headSeq" = 6 WHERE "id" = $1'], 7],
];

/** Recomputes the chain, as anyone who can write to the database could. */
async function rechain({ db }: Store, runId: string) {
  let head = { headSeq: 0, headHash: '' };
  for (const event of await db.event.findMany({ where: { runId }, orderBy: { seq: 'asc' } })) {
    head = { headSeq: event.seq, headHash: linkHash(head.headHash, event, dataDigestOf(event.data)) };
    await db.event.updateMany({ where: { runId, seq: event.seq }, data: { hash: head.headHash } });
  }
  await db.run.update({ where: { id: runId }, data: head });
}

export function integritySuite(newPlace: NewPlace) {
  async function begin(settings = {}) {
    const place = await newPlace();
    const store = await scratchStore({ ...place, ...settings });
    const run = new ScriptedRun(store, { nodes: 4 });
    await run.step(0).step(1).step(2).commit();
    const tamper = async (...statements: string[]) => {
      await allowTampering(store);
      for (const text of statements) await store.database.query(text, run.id);
    };
    return { place, store, run, tamper };
  }

  describe('damage', () => {
    test.each(DAMAGE)(
      '%s is named, harms no other run, and stays while the run goes on',
      async (_, statements, firstBadSeq) => {
        const { store, run, tamper } = await begin();
        const [before, other] = [run.records, await new ScriptedRun(store).finish()];
        expect(await verifyRun(store, run.id)).toEqual({ runId: run.id, intact: true, events: 7 });
        await tamper(...statements);
        expect(await verifyRun(store, run.id)).toMatchObject({ intact: false, firstBadSeq });
        expect(await run.takeOver()).toMatchObject({
          strategy: 'CHECKPOINT',
          damage: expect.stringContaining(`Event ${firstBadSeq} `),
        });
        expect(run.records).toEqual(before);
        expect(await run.step(3).commit()).toBe('stored');
        expect(await verifyRun(store, run.id)).toMatchObject({ intact: false, firstBadSeq, events: 9 });
        expect(await verifyRun(store, other.id)).toMatchObject({ intact: true });
      },
    );

    test.each([
      EDIT_ROW,
      `DELETE FROM "Node" WHERE "runId" = $1 AND "id" = 'n1'`,
      `UPDATE "RunSource" SET "input" = '{' WHERE "runId" = $1`,
      `UPDATE "Run" SET "record" = '' WHERE "id" = $1`,
    ])('a damaged row is reported, and the log stands in for it: %s', async (statement) => {
      const { store, run, tamper } = await begin();
      await tamper(statement);
      expect(await verifyRun(store, run.id)).toMatchObject({ intact: false, firstBadSeq: undefined });
      expect((await store.ledger.load(run.id)).strategy).toBe('REPLAY');
      expect(plain(await store.ledger.read(run.id))).toEqual(run.records);
    });

    test('with log and rows both damaged, what is sound is kept for the abort, and what is edited is not', async () => {
      const { run, tamper } = await begin();
      await tamper(EDIT_EVENT, EDIT_ROW);
      expect((await run.takeOver()).strategy).toBe('ABORT');
      expect(run.records.nodes.map(({ effects }) => effects?.[0].status)).toEqual([
        'DONE',
        'RUNNING',
        'DONE',
        undefined,
      ]);
      expect(JSON.stringify(run.records)).not.toContain('result X');
    });

    test('a run of which almost nothing is left can still be ended', async () => {
      const { run, tamper } = await begin();
      await tamper(
        ...['Event', 'RunSource'].map((table) => `DELETE FROM "${table}" WHERE "runId" = $1`),
        `DELETE FROM "Node" WHERE "runId" = $1 AND "id" = 'n0'`,
        `UPDATE "Run" SET "record" = 'x' WHERE "id" = $1`,
      );
      expect((await run.takeOver()).strategy).toBe('ABORT');
      expect(await run.add('RunAborted', { ending: 'FAILED', reason: 'Damaged' }).commit()).toBe('stored');
    });

    test('a run whose own row was removed is listed', async () => {
      const { store, run, tamper } = await begin();
      const other = await new ScriptedRun(store).finish();
      await tamper('DELETE FROM "Run" WHERE "id" = $1');
      const found = [];
      for await (const { runId, intact } of verifyRuns(store)) found.push([runId, intact]);
      expect(found).toEqual([
        [other.id, true],
        [run.id, false],
      ]);
    });
  });

  describe('signed heads', () => {
    test.each([
      ['an edit', [EDIT_EVENT], 7],
      ['a cut', ['DELETE FROM "Event" WHERE "runId" = $1 AND "seq" > 5'], 5],
      [
        'an edit with the signature removed',
        [EDIT_EVENT, 'UPDATE "Run" SET "headSignature" = NULL WHERE "id" = $1'],
        7,
      ],
    ])(
      '%s under a recomputed chain is found, also after the next head is signed',
      async (_, statements, firstBadSeq) => {
        const { place, store, run, tamper } = await begin(SIGNED);
        expect((await verifyRun(store, run.id)).intact).toBe(true);
        await tamper(...statements);
        await rechain(store, run.id);
        expect((await verifyRun(await scratchStore(place), run.id)).intact).toBe(true);
        expect(await verifyRun(store, run.id)).toMatchObject({ intact: false, firstBadSeq });
        await run.takeOver();
        await run.step(3).commit();
        expect(await verifyRun(store, run.id)).toMatchObject({ intact: false, firstBadSeq });
      },
    );

    test('runs and snapshots from before the key are not trusted until they are signed', async () => {
      const { place, store, run } = await begin();
      await compactRun(store, run.id);
      const signed = await scratchStore({ ...place, ...SIGNED });
      expect((await verifyRun(signed, run.id)).problem).toContain('snapshot');
      expect([await signRuns(signed), await signRuns(signed)]).toEqual([1, 0]);
      expect([(await verifyRun(signed, run.id)).intact, (await verifyRun(store, run.id)).intact]).toEqual([true, true]);
    });
  });

  describe('snapshots and compaction', () => {
    test('a replay starts from the latest snapshot', async () => {
      const { store, run, tamper } = await begin(SIGNED);
      await takeSnapshot(store, run.id);
      await run.mutation().commit();
      expect(await takeSnapshot(store, run.id)).toBe(8);
      await run.step(3).commit();
      await tamper(EDIT_EVENT);
      const { state, strategy } = await store.ledger.load(run.id);
      expect([strategy, plain(recordsOf(state))]).toEqual(['REPLAY', run.records]);
      expect([await store.db.snapshot.count(), (await verifyRun(store, run.id)).firstBadSeq]).toEqual([1, 5]);
    });

    test('a damaged snapshot is passed over, reported and kept', async () => {
      const { store, run, tamper } = await begin();
      await takeSnapshot(store, run.id);
      await tamper(`UPDATE "Snapshot" SET "records" = replace("records", 'result 1', 'result X') WHERE "runId" = $1`);
      const { state, strategy, damage } = await store.ledger.load(run.id);
      expect([strategy, damage, plain(recordsOf(state))]).toEqual([
        'REPLAY',
        expect.stringContaining('snapshot'),
        run.records,
      ]);
      expect([await takeSnapshot(store, run.id), (await verifyRun(store, run.id)).intact]).toEqual([undefined, false]);
    });

    test('compaction keeps the chain, the state and the mutation log', async () => {
      const store = await scratchStore({ ...(await newPlace()), ...SIGNED });
      const run = new ScriptedRun(store, { nodes: 300 }).mutation();
      for (let index = 0; index < 300; index++) run.step(index, `long result ${'x'.repeat(100)}`);
      await run.commit();
      expect(await compactRun(store, run.id)).toBe(true);
      expect(await store.db.event.count({ where: { data: { contains: 'long result' } } })).toBe(0);
      expect((await store.db.event.findFirst({ where: { type: 'MutationApplied' } }))?.data).toContain('LOOP_BACK');
      await run.letter().commit();
      await takeSnapshot(store, run.id);
      expect((await verifyRun(store, run.id)).intact).toBe(true);
      expect(plain(recordsOf((await store.ledger.load(run.id)).state))).toEqual(run.records);
    });

    test('data that is hidden as if by compaction is found, and a damaged run is not compacted', async () => {
      const { store, run } = await begin();
      const { data } = await store.db.event.findFirstOrThrow({ where: { seq: 3 } });
      await store.db.event.updateMany({ where: { seq: 3 }, data: { data: compacted(data) } });
      expect([(await verifyRun(store, run.id)).firstBadSeq, await compactRun(store, run.id)]).toEqual([3, false]);
    });
  });
}
