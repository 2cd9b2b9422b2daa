import { expect, test } from 'vitest';
import { stage } from './stage.ts';

/** Each run makes one request, named after its workflow. */
async function shared(limits: object) {
  const staged = await stage({ limits });
  const { open, define, service } = staged;
  const { runs } = await open();
  const workflowOf = (name: string) =>
    define({
      name,
      nodes: { [name]: service.act() },
    });
  const start = async (name: string, count = 1) => {
    const [workflow, ids] = [await workflowOf(name), []];
    while (ids.length < count) ids.push(await runs.start(workflow));
    return ids;
  };
  const count = (name: string) => service.seen().filter((seen) => seen === `do ${name}`).length;
  return { ...staged, start, count };
}

test("a workflow whose runs hold every place and fill its queue keeps no other's runs out", async () => {
  const { service, start, reach, count } = await shared({ activeRuns: 2, queuedRuns: 5 });
  const release = service.hold('do busy');
  await start('busy', 7);
  await expect(start('busy')).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
  for (const id of await start('other', 4)) await reach(id, 'COMPLETED');
  await expect.poll(() => count('busy')).toBe(2);
  release();
});

test('nor does one whose runs wait for a rate', async () => {
  const { open, define, service, reach } = await stage({ limits: { activeRuns: 2 } });
  const { runs } = await open();
  const skills = { send: { ...service.act(), rate: { requests: '1/h' } } };
  const paced = await define({ name: 'paced', skills, nodes: { a: { skill: 'send' } } });
  for (let run = 0; run < 6; run++) await runs.start(paced);
  await reach(await runs.start(await define({ name: 'other', nodes: { b: service.act() } })), 'COMPLETED');
  await expect.poll(() => service.seen().sort()).toEqual(['do a', 'do b']);
});

test('places that come free are shared, though one backlog is older', async () => {
  const { service, start, count } = await shared({ activeRuns: 6 });
  const releaseFirst = service.hold('do busy');
  const releaseOther = service.hold('do other');
  await start('busy', 14);
  await start('other', 8);
  await expect.poll(() => [count('busy'), count('other')]).toEqual([6, 1]);
  const releaseNext = service.hold('do busy');
  releaseFirst();
  await expect.poll(() => count('busy') + count('other')).toBe(6 + 6);
  expect(count('other')).toBeGreaterThan(1);
  releaseNext();
  releaseOther();
});
