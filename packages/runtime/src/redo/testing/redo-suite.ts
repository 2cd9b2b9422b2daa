import { expect, onTestFinished, test, vi } from 'vitest';
import { refusal } from '../../files/testing/project.ts';
import { backtest } from '../../index.ts';
import { driveRecalls, getRecall, previewRecall, redoRecall, rerun, startRecall, stopRecall } from '../index.ts';
import { effect, pure, shop, undoable } from './shop.ts';

const priced = (rate) => ({
  output: '{{ needs.book }}',
  nodes: {
    load: pure('{{ input.n }}'),
    price: pure(`{{ needs.load | times: ${rate} }}`, { needs: 'load' }),
    book: undoable('{{ needs.price }}', { needs: 'price' }),
    mail: effect('{{ needs.book }}', { needs: 'book' }),
  },
});

/** What has to hold on either database. */
export function redoSuite(createDatabase = async () => undefined) {
  test('a recall flags what its preview listed, and one decision redoes that on the current file', async () => {
    const { runtime, run, define, rested, news } = await shop(priced(2), { database: await createDatabase() });
    const ids = [];
    for (const n of [1, 2, 3]) ids.push((await run({ n })).head.id);
    const selection = { workflow: 'shop', nodeId: 'price', runIds: ids.slice(1) };
    const preview = await previewRecall(runtime, selection);
    expect(preview).toMatchObject({ runCount: 2, outputCount: 2, undoableEffects: 2, permanentEffects: 2 });
    expect(preview.runs[0]).toMatchObject({
      outputs: [{ nodeId: 'price', output: 4 }],
      builtOn: ['book', 'mail'],
      effects: [{ nodeId: 'book', undoable: true }, { summary: expect.stringMatching(/`mail` cannot be undone/) }],
    });
    expect(await previewRecall(runtime, { workflow: 'shop', nodeId: 'price', from: 0 })).toMatchObject({ runCount: 3 });

    const request = { ...selection, plan: preview.plan, reason: 'The rate is 3.', by: 'ana' };
    expect(await refusal(startRecall(runtime, { ...request, runIds: ids }))).toMatch(/Nothing was flagged/);
    const { id, ...flagged } = await startRecall(runtime, request);
    expect(flagged).toMatchObject({ status: 'FLAGGED', outputs: 2, open: 2, runs: 2, completed: 0 });
    expect((await startRecall(runtime, request)).id).toBe(id);
    const flags = await runtime.store.db.escalation.findMany({ orderBy: { runId: 'asc' } });
    expect(flags.map(({ runId, incidentId }) => [runId, incidentId])).toEqual(ids.slice(1).map((runId) => [runId, id]));

    define(priced(3));
    news();
    await redoRecall(runtime, id, { by: 'ana', perSecond: 0.001 });
    expect(await refusal(redoRecall(runtime, id, { by: 'bo' }))).toMatch(/ana has already decided/);
    const loops = [driveRecalls(runtime), driveRecalls(runtime)];
    onTestFinished(() => Promise.all(loops.map((loop) => loop.close())));
    const reach = (counts) =>
      vi.waitFor(async () => expect(await getRecall(runtime.store, id)).toMatchObject(counts), 30_000);
    await reach({ status: 'REDOING', open: 1, completed: 1 });
    expect(news()).toEqual(['undo book 4', 'do price 6', 'do book 6', 'do mail 6']);

    expect(await stopRecall(runtime.store, id)).toMatchObject({ status: 'FLAGGED', open: 1 });
    await redoRecall(runtime, id, { by: 'bo', perSecond: 100 });
    loops[0].wake();
    await reach({ status: 'REDONE', open: 0, completed: 2, refusals: [] });
    expect((await Promise.all(ids.map(rested))).map(({ head }) => head.output)).toEqual([2, 6, 9]);
    await rested(await rerun(runtime, { runId: ids[0], from: 'price', by: 'cy' }));
    const trail = await runtime.store.db.auditEntry.findMany();
    expect(trail.map(({ by, action }) => `${by} ${action}`).sort()).toEqual([
      'ana redoRecall',
      'ana startRecall',
      'bo redoRecall',
      'cy rerun',
    ]);
  });

  test('a second rerun knows what the first has done, and a backtest reads all three runs', async () => {
    const { runtime, run, define, load, rested, decide, news } = await shop(priced(2), {
      database: await createDatabase(),
    });
    const { id } = (await run({ n: 1 })).head;
    define(priced(3));
    news();
    let first = await rested(await rerun(runtime, { runId: id, from: 'price' }));
    expect([first.head.status, first.escalations[0].nodeId, news()]).toEqual(['PAUSED', 'book', ['do price 3']]);
    expect(await refusal(rerun(runtime, { runId: id, from: 'price' }))).toMatch(
      /does the same work, and has not ended/,
    );
    first = await decide(await decide(first, { action: 'APPROVE' }), { action: 'APPROVE' });
    expect([first.head.output, first.head.replayOf, news()]).toEqual([3, id, ['do book 3', 'do mail 3']]);

    const second = await rested(await rerun(runtime, { runId: id, from: 'price' }));
    expect(second.head).toMatchObject({ status: 'COMPLETED', output: 3, rerun: { of: id, from: 'price' } });
    expect(news()).toEqual(['do price 3']);

    const report = await backtest(
      runtime,
      { workflow: await load(), last: 10 },
      { signal: new AbortController().signal },
    );
    expect(report.results.map(({ outcome }) => outcome)).toEqual(['SAME', 'SAME', 'CHANGED']);
  });
}
