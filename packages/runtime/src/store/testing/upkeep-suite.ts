import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { pino } from 'pino';
import { describe, expect, onTestFinished, test } from 'vitest';
import { DAY_MS } from '../../timers.ts';
import { backup, restoreBackup } from '../maintenance/backup.ts';
import { checkpoints } from '../maintenance/checkpoints.ts';
import { takeSnapshot } from '../maintenance/compaction.ts';
import { pruneRuns, RUN_TABLES } from '../maintenance/retention.ts';
import { startUpkeep } from '../maintenance/upkeep.ts';
import { takeTurn } from '../paces.ts';
import { readTrigger, updateTrigger } from '../triggers.ts';
import { scratchDirectory, scratchStore } from './scratch-store.ts';
import { ScriptedRun } from './scripted-run.ts';
import type { NewPlace } from './store-suite.ts';

const daysAgo = (days: number) => ({ at: Date.now() - days * DAY_MS });

export function upkeepSuite(newPlace: NewPlace) {
  const open = async () => scratchStore(await newPlace());

  describe('retention', () => {
    test('bounds the store, and spares paused runs, unrecovered dead letters and open escalations', async () => {
      const store = await open();
      const old = (options = {}) => new ScriptedRun(store, { ...daysAgo(40), ...options });
      await Promise.all(Array.from({ length: 210 }, () => old().finish()));
      await takeSnapshot(store, (await old().mutation().letter({ recovered: true }).finish()).id);
      const dismissed = await old().letter().finish('FAILED');
      await store.db.deadLetter.updateMany({ where: { runId: dismissed.id }, data: { dismissedAt: Date.now() } });
      const paused = old().add('RunStatusChanged', { status: 'PAUSED' });
      await paused.commit({ release: {} });
      const failed = await old().letter().finish('FAILED');
      const cancelledReplay = await old({ replayOf: failed.id }).finish('CANCELLED');
      const flagged = await old().escalation().finish();
      const spared = [paused, failed, cancelledReplay, flagged, await new ScriptedRun(store, daysAgo(29)).finish()].map(
        ({ id }) => id,
      );

      expect(await pruneRuns(store, daysAgo(30).at)).toBe(212);
      expect((await store.db.run.findMany({ orderBy: { id: 'asc' } })).map(({ id }) => id)).toEqual(spared);
      for (const table of RUN_TABLES) {
        expect(
          await store.database.query(`SELECT 1 FROM "${table}" WHERE "runId" NOT IN (SELECT "id" FROM "Run")`),
        ).toEqual([]);
      }
    });

    test('upkeep removes, compacts and takes snapshots by itself', async () => {
      const store = await open();
      await new ScriptedRun(store, daysAgo(31)).finish();
      const [aged, , long] = [
        await new ScriptedRun(store, { nodes: 100, ...daysAgo(16) }).finish(),
        await new ScriptedRun(store, { nodes: 100, ...daysAgo(14) }).finish(),
        new ScriptedRun(store),
      ];
      for (let n = 0; n < 5100; n++) long.add('BudgetRaised', { budget: {} });
      await long.commit();
      const upkeep = startUpkeep({ store, settings: { retentionMs: 30 * DAY_MS }, log: pino({ level: 'silent' }) });
      onTestFinished(() => upkeep.close());
      await expect
        .poll(() => store.db.snapshot.findMany({ orderBy: { runId: 'asc' }, select: { runId: true, compacted: true } }))
        .toEqual([
          { runId: aged.id, compacted: true },
          { runId: long.id, compacted: false },
        ]);
      expect(await store.db.run.count()).toBe(3);
    });
  });

  test('a checkpoint is stale if its run is active, silent and waits for no timer', async () => {
    const store = await open();
    const silent = new ScriptedRun(store, daysAgo(1));
    await silent.commit();
    await new ScriptedRun(store).commit();
    await new ScriptedRun(store, daysAgo(1)).commit({ release: { wakeAt: Date.now() + DAY_MS } });
    await new ScriptedRun(store, daysAgo(1)).add('RunStatusChanged', { status: 'PAUSED' }).commit();
    expect(await checkpoints(store)).toEqual({
      active: 3,
      stale: 1,
      oldestStaleAt: silent.options.at,
      staleRunIds: [silent.id],
    });
  });

  describe('backup', () => {
    test('taken while another process writes, it restores whole runs with their chains', async () => {
      const signed = { signingKeyEnv: 'KEY', env: { KEY: 'a key for tests' } };
      const [place, target, directory] = [
        { ...(await newPlace()), ...signed },
        { ...(await newPlace()), ...signed },
        scratchDirectory(),
      ];
      const [server, store] = [await scratchStore(place), await scratchStore(place)];
      const first = await new ScriptedRun(server, { nodes: 40 }).mutation().letter().escalation().finish();
      let writing = true;
      const writer = (async () => {
        while (writing) await new ScriptedRun(server).finish();
      })();
      const { file, runs } = await backup(store, directory).finally(() => (writing = false));
      await writer;
      expect(readdirSync(dirname(file))).toEqual(['reweave.db']);
      expect(await restoreBackup(target, 'default', directory)).toEqual({ runs, damaged: [] });
      expect(await (await scratchStore(target)).ledger.read(first.id)).toEqual(first.records);

      await expect(backup(store, directory)).rejects.toMatchObject({ code: 'CONFLICT' });
      await expect(restoreBackup(target, 'default', directory)).rejects.toThrow('already holds data');
    });

    test('it keeps lines, paces and pauses, and no time that a schedule has to make up for', async () => {
      const [store, target, directory] = [await open(), await newPlace(), scratchDirectory()];
      const place = { runId: 'a', line: 'line', position: 1, runs: 1, admitted: true };
      const places = [place, { ...place, runId: 'b', position: 2, admitted: false }];
      const kept = { firings: [], paused: { at: 1, by: 'ana' } };
      const cursor = { cron: '* * * * *', timezone: 'UTC', through: 1 };
      await store.db.place.createMany({ data: places });
      await takeTurn(store.database, 'pace', 0.5, 1e12);
      await updateTrigger(store.database, 'flow/schedule', 1, () => ({ ...kept, cursor, pending: { at: 1 } }));
      await backup(store, directory);
      await restoreBackup(target, 'default', directory);
      const { db, database } = await scratchStore(target);
      expect(await db.place.findMany({ orderBy: { position: 'asc' } })).toEqual(places);
      expect(await db.pace.findMany()).toEqual([{ id: 'pace', freeAt: 1e12 + 0.5, takenAt: 1e12 }]);
      expect((await readTrigger(database, 'flow/schedule')).state).toEqual(kept);
    });

    test('a backup that is absent or is no database restores nothing', async () => {
      const [target, directory] = [await newPlace(), scratchDirectory()];
      await expect(restoreBackup(target, 'default', directory)).rejects.toMatchObject({ code: 'NOT_FOUND' });
      const { file } = await backup(await open(), directory);
      writeFileSync(file, 'This is a letter, and no database.'.repeat(50));
      await expect(restoreBackup(target, 'default', directory)).rejects.toThrow(`${file} is not a SQLite database`);
      expect(existsSync(`${target.dataDirectory}/default/reweave.db`)).toBe(false);
    });
  });
}
