import { describe, expect, onTestFinished, test } from 'vitest';
import { project } from '../files/testing/project.ts';
import { QueueFull } from '../run/runs.ts';
import { openRuntime } from '../runtime.ts';
import { unavailable } from '../store/errors.ts';
import { forgetMissedTimes } from '../store/triggers.ts';
import { openCatalog } from '../workflows/index.ts';
import { Scheduler } from './scheduler.ts';
import { openTriggers } from './triggers.ts';

const ENDS = { one: { value: 1 } };
const STAYS = { one: { wait: { event: 'never' } } };

/** A real store and real runs, under schedulers whose clock the test turns. */
async function stage(trigger, from, nodes = ENDS) {
  const files = project();
  const settings = await files.settings();
  const runtime = await openRuntime({ settings, tenant: 'default' });
  onTestFinished(runtime.close);
  let [now, current] = [Date.parse(from), undefined];
  const clock = { now: () => now };
  const catalog = { list: () => current.list() };
  const edit = async (changed) => {
    const triggers = changed && [{ input: { at: '{{ scheduledAt }}' }, ...changed }];
    files.write('workflows/a-file.yaml', typeof changed === 'string' ? changed : { name: 'flow', triggers, nodes });
    current = await openCatalog(settings);
  };
  await edit(trigger);
  const triggers = openTriggers(runtime, catalog, clock);
  const runs = async () => runtime.store.db.run.findMany({ orderBy: { id: 'asc' } });
  let servers = [];
  const look = async () => {
    for (let delays = [0]; delays.includes(0); ) delays = await Promise.all(servers.map((server) => server.pass()));
  };
  /** Replaces the servers with new ones. */
  const restart = async ({ at = undefined, count = 2, ...services } = {}) => {
    if (at) now = Date.parse(at);
    servers = Array.from({ length: count }, () => new Scheduler({ ...runtime, catalog, clock, ...services }));
    await look();
  };
  await restart();
  return {
    runtime,
    triggers,
    edit,
    look,
    restart,
    runs,
    async until(time) {
      while (now < Date.parse(time)) {
        now = Math.min(now + 60_000, Date.parse(time));
        await look();
      }
    },
    async setBack(time) {
      now = Date.parse(time);
      await look();
    },
    fired: async () =>
      Promise.all((await runs()).map(async ({ id }) => (await runtime.store.ledger.inputOf(id)).at.slice(5, 16))),
    view: async () => (await triggers.list())[0],
  };
}

describe('across a change of daylight saving', () => {
  const timezone = 'Europe/Berlin';
  test.each([
    ['30 2 * * *', '2027-03-28', ['03-28T01:00']],
    ['30 2,14 * * *', '2027-03-28', ['03-28T01:00']],
    ['30 * * * *', '2027-03-28', ['03-28T00:30', '03-28T01:30']],
    ['30 2 * * *', '2027-10-31', ['10-31T00:30']],
    ['30 2,14 * * *', '2027-10-31', ['10-31T00:30']],
    ['30 * * * *', '2027-10-31', ['10-31T00:30', '10-31T01:30']],
  ])(
    '"%s" fires once for each of its times on %s, with a restart in the changed hour',
    async (schedule, day, times) => {
      const { until, restart, fired } = await stage({ schedule, timezone }, `${day}T00:10Z`);
      await until(`${day}T01:10Z`);
      await restart();
      await until(`${day}T02:10Z`);
      expect(await fired()).toEqual(times);
    },
  );

  test('seven stays seven', async () => {
    const trigger = { schedule: '0 7 * * *', timezone, missed: 'all' };
    const { restart, fired } = await stage(trigger, '2027-03-26T12:00Z');
    await restart({ at: '2027-03-29T12:00Z' });
    expect(await fired()).toEqual(['03-27T06:00', '03-28T05:00', '03-29T05:00']);
  });
});

test.each([
  ['latest', ['01-01T03:00'], ['STARTED', 'STARTED', 'MISSED']],
  ['all', ['01-01T01:00', '01-01T02:00', '01-01T03:00'], Array(4).fill('STARTED')],
  ['none', [], ['STARTED', 'MISSED']],
])('after downtime, missed: %s', async (missed, times, outcomes) => {
  const { until, restart, fired, view } = await stage({ schedule: '@hourly', missed }, '2027-01-01T00:30Z');
  await restart({ at: '2027-01-01T03:55Z' });
  await until('2027-01-01T04:05Z');
  expect(await fired()).toEqual([...times, '01-01T04:00']);
  expect((await view()).firings.map(({ outcome }) => outcome)).toEqual(outcomes);
});

test('a year of missed seconds gives one run', async () => {
  const { restart, runs } = await stage({ schedule: '* * * * * *' }, '2027-01-01T00:00:00.500Z');
  await restart({ at: '2028-01-01T00:00:00.500Z' });
  expect(await runs()).toMatchObject([{ idempotencyKey: 'schedule:2028-01-01T00:00:00.000Z' }]);
});

test('an edit, a removal and a restore make up for nothing, and a clock that is set back repeats nothing', async () => {
  const trigger = { schedule: '5 * * * *', missed: 'all' };
  const { until, edit, look, restart, setBack, fired, runtime } = await stage(trigger, '2027-01-01T00:00Z');
  await until('2027-01-01T00:12Z');
  await edit({ ...trigger, schedule: '10,15 * * * *' });
  await until('2027-01-01T00:20Z');
  await setBack('2027-01-01T00:01Z');
  await until('2027-01-01T00:20Z');
  await edit(undefined);
  await look();
  await edit({ ...trigger, schedule: '10,15 * * * *' });
  await restart({ at: '2027-01-01T05:12Z' });
  await until('2027-01-01T05:20Z');
  await forgetMissedTimes(runtime.store.database, 0);
  await restart({ at: '2027-01-01T09:20Z' });
  expect(await fired()).toEqual(['01-01T00:05', '01-01T00:15', '01-01T05:15']);
});

test('while its last run is unfinished a time is skipped, visibly, and so is "run now"', async () => {
  const { until, fired, view, runs, runtime, triggers } = await stage(
    { schedule: '* * * * *' },
    '2027-01-01T00:00Z',
    STAYS,
  );
  await until('2027-01-01T00:04Z');
  const [{ id }] = await runs();
  expect((await view()).firings).toMatchObject([{ outcome: 'SKIPPED', count: 3, runId: id }, { outcome: 'STARTED' }]);
  await expect(triggers.runNow('flow', 'schedule', 'ana')).rejects.toMatchObject({ code: 'CONFLICT' });
  await runtime.runs.request(id, { type: 'cancel', by: 'ana' });
  await until('2027-01-01T00:05Z');
  expect(await fired()).toEqual(['01-01T00:01', '01-01T00:05']);
});

test('a process that lacks the file makes a schedule neither go back nor lose a time', async () => {
  const trigger = { schedule: '* * * * *', missed: 'all' };
  const { until, fired, runs, runtime } = await stage(trigger, '2027-01-01T00:00Z', STAYS);
  await until('2027-01-01T00:04Z');
  await runtime.runs.request((await runs())[0].id, { type: 'cancel', by: 'ana' });
  await new Scheduler({ ...runtime, catalog: { list: () => [] }, clock: Date }).pass();
  await until('2027-01-01T00:05Z');
  expect(await fired()).toEqual(['01-01T00:01', '01-01T00:05']);
});

test('missed times that may not overlap run one after another', async () => {
  const trigger = { schedule: '@hourly', missed: 'all' };
  const { restart, look, fired, runs, runtime } = await stage(trigger, '2027-01-01T00:30Z', STAYS);
  await restart({ at: '2027-01-01T02:30Z' });
  expect(await fired()).toEqual(['01-01T01:00']);
  await runtime.runs.request((await runs())[0].id, { type: 'cancel', by: 'ana' });
  await look();
  expect(await fired()).toEqual(['01-01T01:00', '01-01T02:00']);
});

test('a pause outlasts a restart and an edit, lets "run now" through, and leaves nothing to make up', async () => {
  const { until, edit, restart, fired, view, triggers } = await stage({ schedule: '* * * * *' }, '2027-01-01T00:00Z');
  await triggers.setPaused('flow', 'schedule', true, 'ana');
  await edit({ schedule: '*/2 * * * *' });
  await restart();
  await until('2027-01-01T00:05Z');
  expect((await view()).schedule).toMatchObject({ pausedBy: 'ana', nextTimes: [] });
  await triggers.runNow('flow', 'schedule', 'ana');
  await triggers.setPaused('flow', 'schedule', false, 'ana');
  await until('2027-01-01T00:07Z');
  expect(await fired()).toEqual(['01-01T00:05', '01-01T00:06']);
});

test.each(['before', 'after'])(
  'a server that dies just %s it stores a run leaves that time to fire once',
  async (when) => {
    const { restart, fired, runtime, view } = await stage({ schedule: '@hourly' }, '2027-01-01T00:30Z');
    const dying = (...args) =>
      (when === 'after' ? runtime.runs.start(...args) : Promise.resolve()).then(() =>
        Promise.reject(unavailable('Gone.')),
      );
    const store = { ...runtime.store, ledger: { findByKey: async () => undefined } };
    await expect(restart({ at: '2027-01-01T01:00Z', count: 1, runs: { start: dying }, store })).rejects.toThrow(
      'Gone.',
    );
    await restart({ at: '2027-01-01T01:20Z' });
    expect(await fired()).toEqual(['01-01T01:00']);
    expect((await view()).firings).toMatchObject([{ outcome: 'STARTED', count: 1 }]);
  },
);

test('a full queue is a problem, and costs no time', async () => {
  const { restart, look, fired, view } = await stage({ schedule: '@hourly' }, '2027-01-01T00:30Z');
  await restart({ at: '2027-01-01T01:00Z', runs: { start: () => Promise.reject(new QueueFull(1)) } });
  await look();
  expect((await view()).problem).toMatchObject({ count: 1, message: expect.stringContaining('queued') });
  await restart();
  expect([await fired(), (await view()).problem]).toEqual([['01-01T01:00'], null]);
});

test('a start that fails, or a file that does not load after a restart, is a problem until a run starts', async () => {
  const trigger = { schedule: '* * * * *' };
  const { until, edit, restart, view, fired, runtime } = await stage(
    { ...trigger, input: '{{ scheduledAt | divided_by: 0 }}' },
    '2027-01-01T00:00Z',
  );
  const stored = () => runtime.store.db.trigger.findFirstOrThrow();
  await until('2027-01-01T00:02Z');
  expect((await view()).problem).toMatchObject({ count: 2, message: expect.stringContaining('cannot be rendered') });
  expect(JSON.parse((await stored()).alert)).toMatchObject({ count: 1, outcome: 'FAILED' });
  await edit('nodes: [');
  await restart({ at: '2027-01-03T00:00:30Z' });
  expect(JSON.parse((await stored()).alert).message).toContain('Its file does not load');
  await until('2027-01-03T00:03:30Z');
  await edit({ ...trigger, overlap: 'allow' });
  await until('2027-01-03T00:03:31Z');
  expect([await fired(), (await view()).problem]).toEqual([['01-03T00:03'], null]);
});
