import { describe, expect, test } from 'vitest';
import { refusal } from '../files/testing/project.ts';
import { previewRecall, previewRerun, rerun, startRecall, withFileChanges } from './index.ts';
import { redoSuite } from './testing/redo-suite.ts';
import { effect, FAILING, pure, STEPS, shop, undoable } from './testing/shop.ts';

redoSuite();

describe('a rerun', () => {
  test('runs the node and what follows it, and reuses the rest', async () => {
    const nodes = { a: effect(1), b: pure(2, { needs: 'a' }), c: pure(3, { needs: 'b' }), beside: pure(4) };
    const { runtime, run, rested, news, write } = await shop({ nodes });
    const request = { runId: (await run()).head.id, from: 'b' };
    // They share a module, and an edit of it is no reason to start before the node that was named.
    write('workflows/steps.mjs', `${STEPS}\n// Mended.`);
    expect(await previewRerun(runtime, request)).toEqual({
      reused: ['a', 'beside'],
      rerun: ['b', 'c'],
      awaitsApproval: [],
      definitionChanged: false,
      warnings: [],
      unknownOutcomes: [],
    });
    news();
    expect((await rested(await rerun(runtime, request))).head.status).toBe('COMPLETED');
    expect(news()).toEqual(['do b 2', 'do c 3']);
    const asked = await rested(await rerun(runtime, { ...request, from: 'a' }));
    expect([asked.escalations[0].kind, news()]).toEqual(['APPROVAL', []]);
  });

  test('warns of a write of unknown outcome, also beside items that would ask for approval', async () => {
    const send = { each: ['give', 'fail'], concurrency: 1, call: './steps.mjs#send' };
    const { runtime, run, decide, write } = await shop({ nodes: { a: pure(1), send: { ...send, needs: 'a' } } });
    write('workflows/steps.mjs', `${STEPS}\nexport const send = (context) => ({ give, fail })[context.item](context);`);
    const runId = (await decide(await run(), { action: 'ABORT' })).head.id;
    for (const from of ['a', 'send'])
      expect(await previewRerun(runtime, { runId, from })).toMatchObject({
        unknownOutcomes: ['send[1]'],
        warnings: expect.arrayContaining([
          expect.stringMatching(/^`send\[1\]` may or may not have had its side effect/),
        ]),
      });
  });

  test('does not warn of a finished item that it would reuse', async () => {
    const send = { each: ['give', 'fail'], concurrency: 1, call: './steps.mjs#send' };
    const { runtime, run, decide, write } = await shop({ nodes: { send } });
    write('workflows/steps.mjs', `${STEPS}\nexport const send = (context) => ({ give, fail })[context.item](context);`);
    const runId = (await decide(await run(), { action: 'ABORT' })).head.id;
    const { warnings } = await previewRerun(runtime, { runId, from: 'send[1]' });
    expect(warnings).toEqual([expect.stringMatching(/^`send\[1\]` may or may not/)]);
  });

  test('starts from one item', async () => {
    const { runtime, run, rested, news } = await shop({ nodes: { all: pure('{{ item }}', { each: [1, 2, 3] }) } });
    const runId = (await run()).head.id;
    news();
    await rested(await rerun(runtime, { runId, from: 'all[1]' }));
    expect(news()).toEqual(['do all[1] 2']);
    expect(await refusal(rerun(runtime, { runId, from: 'all[7]' }))).toMatch(/no item or round/);
    expect(await refusal(rerun(runtime, { runId, from: 'al' }))).toMatch(/no node "al".*all/);
  });

  test('of an aborted run does again what was undone, and is refused while the run or the file is not ready', async () => {
    const { runtime, run, define, decide, rested, news } = await shop({
      nodes: { a: undoable(1), b: { ...FAILING, needs: 'a' } },
    });
    const paused = await run();
    const request = { runId: paused.head.id, from: 'b' };
    expect(await refusal(rerun(runtime, request))).toMatch(/has not ended/);
    await decide(paused, { action: 'ABORT' });
    define('nodes: { a: { nonsense: 1 } }');
    expect(await refusal(rerun(runtime, request))).toMatch(/Unknown field "nonsense"/);
    define({ nodes: { a: undoable(1), b: pure(2, { needs: 'a' }) } });
    news();
    expect((await rested(await rerun(runtime, request))).head.output).toEqual({ b: 2 });
    expect(news()).toEqual(['do a 1', 'do b 2']);
  });
});

test('a paused run whose file has changed says so, and offers the new definition of its node', async () => {
  const { settings, run, define, decide, news } = await shop({
    nodes: { a: effect(1), b: { ...FAILING, needs: 'a' } },
  });
  const paused = await run();
  const shown = async () => (await withFileChanges(paused, settings)).escalations[0];
  expect(await shown()).toEqual(paused.escalations[0]);
  define({ nodes: { a: effect(5), b: { ...FAILING, needs: 'a' } } });
  expect((await shown()).summary).toMatch(/file has changed since this run began, but not for this node\.$/);
  define({ nodes: { a: effect(1), c: pure(1), b: pure(2, { needs: ['a', 'c'] }) } });
  expect((await shown()).summary).toMatch(/`b` now needs `c`/);

  define({ nodes: { a: effect(5), b: pure('{{ needs.a }}', { needs: 'a' }) } });
  const [{ id: recommendationId, title }] = (await shown()).recommendations;
  expect(title).toBe('Run `b` again with its new definition');
  expect(await refusal(decide(paused, { recommendationId, remember: true }))).toMatch(/cannot be remembered/);
  news();
  const { head, mutations } = await decide(paused, { recommendationId });
  expect([head.output, news(), mutations.at(-1).type]).toEqual([{ b: 1 }, ['do b 1'], 'REPLACE_NODE']);
});

test('a recall takes each item, keeps to its span, and leaves out what is flagged already', async () => {
  const { runtime, run } = await shop({ nodes: { all: pure('{{ item }}', { each: [1, 2] }) } });
  const { id: runId, startedAt } = (await run()).head;
  const selection = { workflow: 'shop', nodeId: 'all', from: startedAt };
  expect(await previewRecall(runtime, { ...selection, from: 0, to: startedAt - 1 })).toMatchObject({ outputCount: 0 });
  expect(await refusal(previewRecall(runtime, { ...selection, nodeId: 'al' }))).toMatch(/no node "al"/);
  expect(await refusal(previewRecall(runtime, { ...selection, runIds: [runId] }))).toMatch(/either a span/);
  expect(await refusal(previewRecall(runtime, { ...selection, workflow: 'shp' }))).toMatch(/no workflow "shp"/);
  const { plan, outputCount } = await previewRecall(runtime, selection);
  expect(outputCount).toBe(2);
  expect(await startRecall(runtime, { ...selection, plan, reason: 'Wrong.', by: 'ana' })).toMatchObject({
    open: 2,
    runs: 1,
  });
  expect(await previewRecall(runtime, selection)).toMatchObject({ outputCount: 0, leftOut: { length: 2 } });
});
