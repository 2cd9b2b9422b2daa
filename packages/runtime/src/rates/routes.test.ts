import { describe, expect, test } from 'vitest';
import { sleep } from '../run/clock.ts';
import { PacedRoutes } from './routes.ts';
import { atOnce, fixedWindow, slidingWindow, tokenBucket } from './testing/limiters.ts';
import { DEFAULTS, memoryTable, network, type Traffic, VirtualClock } from './testing/traffic.ts';

// Every time here is the virtual clock's.

const NEVER = new AbortController().signal;
const OPEN = (): number => 0;
const send = (traffic: Traffic, processes = 1, seed = 1) => network(new VirtualClock(seed), processes)(traffic);

describe.each(['none', 'seconds', 'exact'] as const)('a limit whose refusals state the wait as: %s', (hint) => {
  test.each([
    ['a token bucket', () => ({ limiter: tokenBucket(10) })],
    ['a fixed window', () => ({ limiter: fixedWindow(10) })],
    ['a sliding window', () => ({ limiter: slidingWindow(10) })],
    ['a window that counts refusals', () => ({ limiter: slidingWindow(10, 1000, true) })],
    ['a distant service', () => ({ limiter: slidingWindow(10), networkMs: 120 })],
    ['a slow one', () => ({ limiter: fixedWindow(10), latencyMs: 2000 })],
    ['calls that come one by one', () => ({ limiter: fixedWindow(10), everyMs: 40 })],
    ['two processes', () => ({ limiter: slidingWindow(10), processes: 2 })],
    ['2 a second', () => ({ limiter: slidingWindow(2), calls: 40 })],
    ['50 a second', () => ({ limiter: tokenBucket(50), calls: 400, withinS: 10 })],
    ['100 a minute', () => ({ limiter: slidingWindow(100, 60_000), withinS: 70 })],
    ['5 at a time', () => ({ limiter: atOnce(5, () => 500), latencyMs: 500, withinS: 27 })],
  ])('is kept to, with few refusals and no failure: %s', async (name, make) => {
    const { processes, withinS = 25, ...traffic } = make();
    const { seconds, refusals, failures } = await send({ ...traffic, hint }, processes, name.length);
    expect(failures).toBe(0);
    expect(refusals).toBeLessThan(100);
    expect(seconds).toBeLessThan(withinS);
  });
});

test('a route with no limit is hardly held back, however slow it is', async () => {
  expect((await send({ limiter: OPEN, calls: 32, latencyMs: 1000 })).seconds).toBeLessThan(1.05);
  expect((await send({ limiter: OPEN, calls: 50, latencyMs: 20_000 })).seconds).toBeLessThan(20.3);
  expect((await send({ limiter: OPEN, calls: 200 })).seconds).toBeLessThan(0.1);
});

test('a route that refuses at random is not slowed without end', async () => {
  const clock = new VirtualClock(3);
  const { seconds, failures } = await network(clock)({ limiter: () => Number(clock.random() < 0.2) });
  expect(failures).toBe(0);
  expect(seconds).toBeLessThan(20);
});

test('headers that say what is left spare the refusals', async () => {
  const limiter = fixedWindow(100, 60_000);
  const used = new Map<number, number>();
  const headers = (now: number) => {
    const minute = Math.floor(now / 60_000);
    used.set(minute, (used.get(minute) ?? 0) + 1);
    const reset = Math.ceil(((minute + 1) * 60_000 - now) / 1000);
    return { ratelimit: `"minute";r=${Math.max(0, 100 - Number(used.get(minute)))};t=${reset}` };
  };
  expect((await send({ limiter, headers })).refusals).toBeLessThan(5);
});

test.each([
  ['from the start', 0, 10],
  ['once its quota is spent', 20, 90],
])('a route that refuses for ever %s fails its calls in the end', async (_, quota, withinS) => {
  let calls = 0;
  const { seconds, failures } = await send({ limiter: () => Number(++calls > quota) });
  expect(failures).toBe(200 - quota);
  expect(seconds).toBeLessThan(withinS);
});

test('a wait that is too long to sit out here, and a refusal of a lone call, are failures at once', async () => {
  const limiter = slidingWindow(10, 3_600_000);
  const { seconds, failures } = await send({ limiter, hint: 'seconds' });
  expect([failures, seconds < 1]).toEqual([190, true]);
  expect(await send({ limiter: () => 1, calls: 1 })).toMatchObject({ refusals: 1, failures: 1 });
});

test('a pace is shared with a process that comes later, rises when the limit goes, and is forgotten', async () => {
  const [clock, table] = [new VirtualClock(1), memoryTable()];
  const [first, second] = [network(clock, 1, table), network(clock, 1, table)];
  const limiter = slidingWindow(10);
  await first({ limiter, calls: 60, hint: 'seconds' });
  expect((await second({ limiter, calls: 60, hint: 'seconds' })).refusals).toBeLessThan(5);
  expect((await second({ limiter: OPEN })).seconds).toBeLessThan(3);
  await first({ limiter, calls: 60 });
  await clock.run(sleep(clock, 61_000));
  expect((await first({ limiter: OPEN })).seconds).toBeLessThan(0.1);
});

test('a store that is unavailable leaves each process to its own view', async () => {
  const down = () => Promise.reject(new Error('Down.'));
  const seen = await network(new VirtualClock(1), 1, { read: down, write: down })({ limiter: tokenBucket(10) });
  expect([seen.failures, seen.refusals < 100, seen.seconds < 25]).toEqual([0, true, true]);
});

describe('in the line of a paced route', () => {
  async function paced() {
    const [clock, table] = [new VirtualClock(1), memoryTable()];
    await network(clock, 1, table)({ limiter: slidingWindow(2), calls: 20 });
    return { clock, routes: new PacedRoutes(table, clock, DEFAULTS) };
  }

  test('workflows take turns', async () => {
    const { clock, routes } = await paced();
    const order: string[] = [];
    const pass = async (workflow: string) => {
      const call = routes.call('route', workflow);
      await call.start(Infinity, NEVER);
      order.push(workflow);
      call.passed({});
    };
    await clock.run(Promise.all([...'aaaabb'].map(pass)));
    expect(order.join('')).toBe('ababaa');
  });

  test('a call that alone keeps being refused fails', async () => {
    const { clock, routes } = await paced();
    const [own, other] = [routes.call('route', 'a'), routes.call('route', 'a')];
    const count = async () => {
      for (let refusals = 1; ; refusals += 1) {
        await other.start(Infinity, NEVER);
        other.passed({});
        await own.start(Infinity, NEVER);
        if (!own.refused(undefined)) return refusals;
      }
    };
    expect(await clock.run(count())).toBe(9);
  });
});

describe('where two workflows call one route', () => {
  /** `a` sends 20 calls, and `b` 20 a moment later. Gives the calls as they ended, in capitals if they failed. */
  async function ended(waitOf: (workflow: string, now: number) => number, statesWait: boolean) {
    const clock = new VirtualClock(1);
    const routes = new PacedRoutes(memoryTable(), clock, DEFAULTS);
    const [start, seen] = [clock.now(), { order: '', seconds: 0 }];
    const one = async (workflow: string) => {
      await sleep(clock, workflow === 'b' ? 2000 : 0);
      const call = routes.call('route', workflow);
      for (let goesOn = true; goesOn; ) {
        await call.start(Infinity, new AbortController().signal);
        await sleep(clock, 10);
        const waitMs = waitOf(workflow, clock.now());
        if (!waitMs) call.passed({});
        goesOn = waitMs > 0 && call.refused(statesWait ? waitMs : undefined);
        if (!goesOn) seen.order += waitMs ? workflow.toUpperCase() : workflow;
      }
      seen.seconds = (clock.now() - start) / 1000;
    };
    await clock.run(Promise.all([...'ab'.repeat(20)].map(one)));
    return seen;
  }

  test.each([true, false])(
    'they take turns though only one call passes at a time (wait stated: %s)',
    async (states) => {
      const limiter = slidingWindow(1, 20_000);
      expect((await ended((_, now) => limiter(now), states)).order).toMatch(/^a{1,3}(ba){15}[ab]+$/);
    },
  );

  test.each([
    [1000, false, 40],
    [1000, true, 40],
    [20_000, true, 100],
  ])(
    'one that alone is refused soon fails, and frees the other (%i ms, stated: %s)',
    async (waitMs, states, withinS) => {
      const { order, seconds } = await ended((workflow) => (workflow === 'a' ? waitMs : 0), states);
      expect([...order].sort().join('')).toBe('A'.repeat(20) + 'b'.repeat(20));
      expect(seconds).toBeLessThan(withinS);
    },
  );
});
