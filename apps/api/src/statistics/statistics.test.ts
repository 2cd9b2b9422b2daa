import { DAY_MS, HOUR_MS, MINUTE_MS } from '@reweave/runtime';
import { expect, onTestFinished, test } from 'vitest';
import { pruneRuns } from '../../../../packages/runtime/src/store/maintenance/retention.ts';
import { codeOf, served } from '../testing/served.ts';
import { driveTraffic, expectFiguresToEqualLists, serveTraffic } from '../testing/traffic.ts';
import { cover, periodOf } from './spans.ts';
import { tallyRuns } from './tally.ts';

const SEEDS = Array.from({ length: Math.ceil(Number(process.env.PROPERTY_RUNS ?? 1) / 1000) }, (_, seed) => 1 + seed);

test.each(SEEDS)('under mixed traffic each figure equals its list, tallied or not (seed %i)', async (seed) => {
  const api = await serveTraffic();
  onTestFinished(api.close);
  const periods = ['HOUR', 'DAY', 'WEEK', 'MONTH'];
  let step = 0;
  await driveTraffic(api, seed, async () => {
    await expectFiguresToEqualLists(api, periods[step++ % 4]);
    await Promise.all([tallyRuns(api.store), tallyRuns(api.store)]);
  });
  const total = await expectFiguresToEqualLists(api);
  for (const figure of ['failed', 'cancelled', 'escalated', 'unpricedRuns', 'repairCostUsd']) {
    expect(total[figure], figure).toBeGreaterThan(0);
  }

  expect(await pruneRuns(api.store, Date.now() + 1000)).toBeGreaterThan(0);
  await tallyRuns(api.store);
  const { runs } = (await api.ask('{ statistics { total { runs } } }')).total;
  expect(runs).toBe((await api.ask('{ runs { totalCount } }')).totalCount);
  expect(await (await api.request('/metrics')).text()).toContain(`reweave_tokens_total ${total.tokens}\n`);
});

test('a degraded run is counted apart, and not as healed', async () => {
  const api = await serveTraffic();
  onTestFinished(api.close);
  for (const fate of ['flaky', 'degraded']) await api.reach(await api.start('order', { fate }), 'COMPLETED');
  expect(await expectFiguresToEqualLists(api)).toMatchObject({ completed: 2, healed: 1, degraded: 1, costUsd: 2 });
});

test("a period holds its whole span, in the viewer's days", async () => {
  const api = await served();
  const agesMs = [0, HOUR_MS - MINUTE_MS, DAY_MS - MINUTE_MS, DAY_MS + 2 * MINUTE_MS, 30 * DAY_MS - HOUR_MS];
  const now = Date.now();
  for (const ageMs of agesMs) {
    const { id } = await api.reach(await api.start('simple'), 'COMPLETED');
    await expect.poll(() => api.store.db.run.count({ where: { id, ownerId: null } })).toBe(1);
    await api.store.db.run.update({ where: { id }, data: { startedAt: now - ageMs, tallied: false } });
  }
  await tallyRuns(api.store);
  const query = `query($period: Period!, $timeZone: String) {
    statistics(period: $period, timeZone: $timeZone) { total { runs } series { from to runs } }
  }`;
  for (const timeZone of ['America/Los_Angeles', 'Asia/Kathmandu']) {
    for (const [period, runs] of Object.entries({ HOUR: 2, DAY: 3, WEEK: 4, MONTH: 5 })) {
      const { total, series } = await api.ask(query, { period, timeZone });
      const within = ({ from, to }) =>
        agesMs.filter((age) => now - age >= Date.parse(from) && now - age < Date.parse(to));
      expect([total.runs, series.map((span) => span.runs)]).toEqual([runs, series.map((span) => within(span).length)]);
    }
  }
  expect(codeOf(await api.post(query, { period: 'DAY', timeZone: 'Mars/Olympus' }))).toBe('BAD_USER_INPUT');
});

test.each([
  ['America/Los_Angeles', '2026-03-20T03:10:00Z', ['00:00']],
  ['America/Los_Angeles', '2026-11-20T03:10:00Z', ['00:00']],
  ['Australia/Lord_Howe', '2026-10-20T03:10:00Z', ['00:00']],
  ['Asia/Kathmandu', '2026-10-20T03:10:00Z', ['00:00']],
  // Its clocks jump over a midnight.
  ['America/Santiago', '2026-09-20T12:10:00Z', ['00:00', '01:00']],
])('in %s, the days before %s start at midnight and are made of whole tallies', (timeZone, now, starts) => {
  const { buckets } = periodOf('MONTH', timeZone, Date.parse(now));
  const clock = new Intl.DateTimeFormat('en', { timeZone, timeStyle: 'short', hourCycle: 'h23' });
  expect([buckets.length, [...new Set(buckets.map(({ to }) => clock.format(to)))]]).toEqual([31, starts]);
  for (const bucket of buckets) {
    const parts = cover(bucket);
    expect([bucket.from, ...parts.map(({ to }) => to)]).toEqual([...parts.map(({ from }) => from), bucket.to]);
    expect(parts.map(({ spanMs }) => spanMs)).not.toContain(MINUTE_MS);
  }
});
