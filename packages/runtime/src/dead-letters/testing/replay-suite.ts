import { describe, expect, test } from 'vitest';
import type { DeadLetters } from '../queue.ts';
import type { ReplayRequest } from '../request.ts';
import { brokenProject, LOAD_AND_TELL, step } from './broken-project.ts';

const replayed = async (letters: DeadLetters, request: ReplayRequest) =>
  letters.settled((await letters.replay(request)).id);
const EVERY = { filter: {}, perSecond: 1000 };

/** `newDatabase` gives a PostgreSQL URL, or nothing for SQLite. */
export function replaySuite(newDatabase: () => Promise<string | undefined>) {
  /** That many runs have failed at `tell`, which is still broken. */
  async function failedRuns(count = 1, nodes: object = LOAD_AND_TELL) {
    const project = await brokenProject(nodes, await newDatabase());
    project.break('do-tell');
    const entries = (await Promise.all(Array.from({ length: count }, (_, index) => project.fail(index + 1)))).flat();
    return { ...project, entries, ids: entries.map(({ id }) => id) };
  }

  describe('a replay', () => {
    test('reuses what was finished, happens once however often it is asked for, and recovers its letter', async () => {
      const { letters, ids, entries, db, ...project } = await failedRuns();
      const item = { action: 'RUN', reused: ['load'], rerun: ['tell'], warnings: [], definitionChanged: false };
      expect(await letters.preview({ ids })).toMatchObject({ total: 1, replayable: 1, items: [item] });
      project.mend('do-tell');
      const jobs = await Promise.all([letters, (await project.open()).letters].map((each) => replayed(each, { ids })));
      expect([...jobs, await letters.replay({ ids })]).toMatchObject(
        Array(3).fill({ id: jobs[0].id, status: 'COMPLETED', succeeded: 1 }),
      );
      expect(project.log()).toEqual(['do load 1', 'do tell 1']);
      const replay = await db.run.findFirstOrThrow({ where: { replayOf: entries[0].runId } });
      expect(await letters.readEntries()).toMatchObject([{ recovered: true, replayRunId: replay.id }]);
      expect([await letters.listUnrecoveredEntries(), await letters.flush(), await letters.readEntries()]).toEqual([
        [],
        1,
        [],
      ]);
    });

    test('that fails recovers nothing and may be tried again, and then one run serves the letters of both tries', async () => {
      const { letters, ids, db, ...project } = await failedRuns();
      const job = await replayed(letters, { ids });
      expect(job).toMatchObject({ status: 'RUNNING', waiting: 1 });
      await project.abort((await letters.readEntries())[0].replayRunId as string);
      await expect.poll(() => letters.job(job.id)).toMatchObject({ status: 'COMPLETED', failed: 1 });
      expect(await letters.listUnrecoveredEntries()).toHaveLength(2);
      project.mend('do-tell');
      expect(await replayed(letters, EVERY)).toMatchObject({ total: 1, succeeded: 1 });
      expect([project.log(), await db.run.count(), await letters.listUnrecoveredEntries()]).toEqual([
        ['do load 1', 'do tell 1'],
        3,
        [],
      ]);
    });

    test('uses the current definition', async () => {
      const { ids, ...project } = await failedRuns();
      project.define({ load: LOAD_AND_TELL.load, mail: LOAD_AND_TELL.tell });
      const { letters } = await project.open();
      expect((await letters.preview({ ids })).items).toMatchObject([{ definitionChanged: true, rerun: ['mail'] }]);
      await replayed(letters, { ids });
      expect(project.log()).toEqual(['do load 1', 'do mail 1']);
    });

    test('with an edited input redoes what read it', async () => {
      const { letters, ids, ...project } = await failedRuns();
      project.mend('do-tell');
      await replayed(letters, { ids, input: { n: 2 } });
      expect(project.log()).toEqual(['do load 1', 'do load 2', 'do tell 2']);
    });

    test('with an edited input keeps the result of a function that never looked at it', async () => {
      const nodes = { fixed: { call: './steps.mjs#echo' }, ...LOAD_AND_TELL };
      const { letters, ids } = await failedRuns(1, nodes);
      expect(await letters.preview({ ids, input: { n: 2 } })).toMatchObject({ items: [{ rerun: ['load', 'tell'] }] });
    });

    test('redoes what was undone, and its preview warns of an unknown outcome', async () => {
      const nodes = { book: step({ undo: { call: './steps.mjs#undo' } }), tell: step({ needs: ['book'] }) };
      const { letters, ids, ...project } = await failedRuns(1, nodes);
      const item = { rerun: ['book', 'tell'], warnings: [expect.stringContaining('`tell` may or may not')] };
      expect(await letters.preview({ ids })).toMatchObject({ unknownOutcomes: 1, items: [item] });
      project.mend('do-tell');
      await replayed(letters, { ids });
      expect(project.log()).toEqual(['do book 1', 'undo book 1', 'do book 1', 'do tell 1']);
    });

    test('of a stuck undo tries the undo again, and recovers its letters once that works', async () => {
      const nodes = {
        book: step({ undo: { call: './steps.mjs#undo' } }),
        tell: step({ needs: ['book'], idempotent: true }),
      };
      const { letters, ...project } = await brokenProject(nodes, await newDatabase());
      project.break('do-tell');
      project.break('undo-book');
      await project.fail();
      const request = { ...EVERY, filter: { category: ['COMPENSATION'] as const } };
      expect((await letters.preview(request)).items).toMatchObject([{ action: 'COMPENSATE', rerun: ['book'] }]);
      expect(await replayed(letters, request)).toMatchObject({ failed: 1 });
      project.mend('undo-book');
      expect(await replayed(letters, request)).toMatchObject({ failed: 0, skipped: 0 });
      expect(project.log()).toEqual(['do book 1', 'undo book 1']);
      expect((await letters.listUnrecoveredEntries()).map(({ category }) => category)).toEqual([
        expect.not.stringMatching('COMPENSATION'),
      ]);
    });
  });

  describe('a bulk replay', () => {
    test('is shared by several processes, and starts each run once', async () => {
      const { letters, ...project } = await failedRuns(12);
      project.mend('do-tell');
      (await project.open()).letters.start();
      expect(await replayed(letters, EVERY)).toMatchObject({ status: 'COMPLETED', total: 12, succeeded: 12 });
      expect([project.log().length, new Set(project.log()).size]).toEqual([24, 24]);
    });

    test('keeps to its rate, and goes on after a restart, also with an item that a dead process had taken', async () => {
      const { letters, ...project } = await failedRuns(3);
      project.mend('do-tell');
      const { id } = await letters.replay({ filter: {}, perSecond: 0.001 });
      await expect.poll(() => letters.job(id)).toMatchObject({ succeeded: 1, running: 0 });
      await project.close();
      const { letters: restarted, db } = await project.open();
      await db.replayItem.updateMany({ where: { position: 1 }, data: { status: 'STARTING', updatedAt: 0 } });
      restarted.start();
      await expect.poll(() => restarted.job(id)).toMatchObject({ status: 'RUNNING', succeeded: 2, running: 0 });
      await db.replay.updateMany({ data: { nextAt: 0 } });
      await expect.poll(() => restarted.job(id)).toMatchObject({ status: 'COMPLETED', succeeded: 3 });
    });

    test('waits for room in a full queue, and does not count that as a failure', async () => {
      const extra = { workflow: { limit: { runs: 1 } }, settings: { limits: { queuedRuns: 1 } } };
      const { letters, runtime, catalog, db, ...project } = await brokenProject(
        LOAD_AND_TELL,
        await newDatabase(),
        extra,
      );
      project.break('do-tell');
      await project.fail();
      const start = (n: number) => runtime.runs.start(catalog.get('job'), { input: { n } });
      const ahead = [await start(2), await start(3)];
      await runtime.runs.rested(ahead[0] as string);

      const { id } = await letters.replay({ filter: {}, perSecond: 20 });
      const turns = new Set<number>();
      const turnsSeen = async () => turns.add((await db.replay.findUniqueOrThrow({ where: { id } })).nextAt).size;
      await expect.poll(turnsSeen).toBeGreaterThan(3);
      expect(await letters.job(id)).toMatchObject({ status: 'RUNNING', failed: 0 });

      project.mend('do-tell');
      for (const runId of ahead.reverse()) await runtime.runs.request(runId, { type: 'cancel', by: 'operator' });
      expect(await letters.settled(id)).toMatchObject({ status: 'COMPLETED', succeeded: 1 });
    });

    test('can be cancelled, and what is left can be replayed later', async () => {
      const { letters, ...project } = await failedRuns(3);
      project.mend('do-tell');
      const { id } = await letters.replay({ filter: {}, perSecond: 0.001 });
      await expect.poll(() => letters.job(id)).toMatchObject({ succeeded: 1 });
      expect(await letters.cancel(id, 'operator')).toMatchObject({
        status: 'CANCELLED',
        skipped: 2,
        stopReason: 'Cancelled by operator.',
      });
      expect(await replayed(letters, EVERY)).toMatchObject({ total: 2, succeeded: 2 });
    });

    test('stops itself when the same failure keeps coming back', async () => {
      const { letters, db } = await failedRuns(7);
      const { id } = await letters.replay({ filter: {}, perSecond: 0.001 });
      for (let waiting = 1; waiting <= 5; waiting++) {
        await expect.poll(() => letters.job(id)).toMatchObject({ status: 'RUNNING', waiting });
        await db.replay.updateMany({ data: { nextAt: 0 } });
      }
      const stopReason = expect.stringContaining('The service is down');
      expect(await letters.settled(id)).toMatchObject({ status: 'STOPPED', waiting: 5, skipped: 2, stopReason });
    });
  });

  describe('a replay with the plan of its preview', () => {
    test('is refused once another letter matches, and is one job however often it is sent', async () => {
      const { letters, entries, ...project } = await failedRuns(2);
      const { plan } = await letters.preview(EVERY);
      await project.fail(3);
      project.mend('do-tell');
      await expect(letters.replay({ ...EVERY, plan })).rejects.toMatchObject({ code: 'CONFLICT' });
      const shown = { ...EVERY, plan, filter: { until: Math.max(...entries.map(({ at }) => at)) } };
      const job = await replayed(letters, shown);
      expect([job, await letters.replay(shown)]).toMatchObject(Array(2).fill({ id: job.id, total: 2, succeeded: 2 }));
      expect(project.log()).not.toContain('do tell 3');
    });

    test('does nothing that an edit of the workflow has changed, before the request or before its turn', async () => {
      const { letters, ...project } = await failedRuns(2);
      project.mend('do-tell');
      const slowly = { filter: {}, perSecond: 0.001 };
      const { id } = await letters.replay({ ...slowly, plan: (await letters.preview(slowly)).plan });
      await expect.poll(() => letters.job(id)).toMatchObject({ succeeded: 1 });
      const { plan } = await letters.preview(EVERY);
      await project.close();
      project.define({ ...LOAD_AND_TELL, charge: step() });
      const { letters: edited, db } = await project.open();
      await expect(edited.replay({ ...EVERY, plan })).rejects.toMatchObject({ code: 'CONFLICT' });
      // As after the clock has been set back by a day.
      await db.replay.updateMany({ data: { nextAt: Date.now() + 86_400_000 } });
      expect(await edited.settled(id)).toMatchObject({ succeeded: 1, skipped: 1 });
      expect(project.log().join()).not.toContain('charge');
    });
  });

  test('a dismissed letter keeps its first reason, and is left out of lists and replays', async () => {
    const { letters, ids, db } = await failedRuns(2);
    const dismiss = (wanted: string[], reason: string) => letters.dismiss(wanted, { by: 'ana', reason });
    await expect(dismiss(ids, ' ')).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
    await expect(dismiss([...ids, 'absent'], 'Test orders')).rejects.toMatchObject({ code: 'NOT_FOUND' });
    expect([await dismiss([ids[0], ids[0]], 'A test order'), await dismiss([ids[0]], 'Again')]).toEqual([1, 0]);
    expect(await letters.readEntries()).toMatchObject([{ id: ids[1] }]);
    expect(await letters.readEntries({ dismissed: true })).toMatchObject([
      { id: ids[0], recovered: false, dismissed: { by: 'ana', reason: 'A test order' } },
    ]);
    expect(await letters.preview(EVERY)).toMatchObject({ total: 1 });
    expect(await replayed(letters, { ids: [ids[0]] })).toMatchObject({ skipped: 1 });
    expect(await db.auditEntry.findMany()).toMatchObject([{ action: 'dismissDeadLetters', reason: 'A test order' }]);
  });

  test('entries can be added and paged, and bad requests are refused', async () => {
    const { letters } = await brokenProject(LOAD_AND_TELL, await newDatabase());
    const kind = { category: 'TOOL', mode: 'UNKNOWN' } as const;
    for (const n of [1, 2, 3]) await letters.enqueue({ ...kind, message: `Order ${n} was \0 lost`, context: { n } });
    const page = await letters.readEntries({}, { limit: 2 });
    const all = [...page, ...(await letters.readEntries({}, { after: page[1] }))];
    expect(all.map(({ context }) => context.n).sort()).toEqual([1, 2, 3]);
    expect(await letters.readEntries({ fingerprint: all[0].fingerprint, mode: ['UNKNOWN'] })).toHaveLength(3);
    expect(await replayed(letters, { ids: [all[0].id] })).toMatchObject({ status: 'COMPLETED', skipped: 1 });
    expect([await replayed(letters, EVERY), await letters.flush()]).toMatchObject([
      { status: 'COMPLETED', total: 0 },
      0,
    ]);

    const refusals = await Promise.allSettled([
      letters.enqueue({ ...kind, mode: 'NONSENSE' as never, message: 'x' }),
      letters.replay({}),
      letters.replay({ filter: {}, perSecond: 0 }),
      letters.enqueue({ ...kind, message: 'x', runId: 'absent' }),
      letters.replay({ ids: ['absent'] }),
      letters.cancel('absent', 'operator'),
    ]);
    expect(refusals).toMatchObject(
      [...Array(3).fill('BAD_USER_INPUT'), ...Array(3).fill('NOT_FOUND')].map((code) => ({ reason: { code } })),
    );
  });
}
