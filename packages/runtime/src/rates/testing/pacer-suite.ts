import { expect, test } from 'vitest';
import { paceTable } from '../../store/learned-paces.ts';
import type { StoreSettings } from '../../store/store.ts';
import { scratchStore } from '../../store/testing/scratch-store.ts';
import { newPace } from '../learned-pace.ts';
import { Pacer } from '../pacer.ts';

const NEVER = new AbortController().signal;
const use = (amount = 1, count = 10) => ({ name: 'look', rate: { count, perMs: 1000 }, amount });

/** Two processes on one database, and a clock that moves only by the time that they sleep. */
export function pacerSuite(newPlace: () => Promise<Partial<StoreSettings>>): void {
  async function open() {
    const place = await newPlace();
    const clock = {
      time: 1_000_000,
      now: () => clock.time,
      after(delayMs, callback) {
        const due = clock.time + delayMs;
        const timer = setImmediate(() => {
          clock.time = Math.max(clock.time, due);
          callback();
        });
        return () => clearImmediate(timer);
      },
    };
    const pacer = async () => new Pacer((await scratchStore(place)).database, clock);
    const waited = async (one, what = use()) => {
      const before = clock.time;
      await one.wait(what, NEVER);
      return clock.time - before;
    };
    return { clock, waited, a: await pacer(), b: await pacer() };
  }

  test('processes share a pace, and idle time buys no burst', async () => {
    const { clock, waited, a, b } = await open();
    expect([await waited(a), await waited(b), await waited(a), await waited(b, use(1, 20))]).toEqual([0, 100, 100, 0]);
    clock.time += 60_000;
    expect([await waited(b), await waited(a)]).toEqual([0, 100]);
    clock.time -= 3_600_000;
    expect([await waited(b), await waited(a)]).toEqual([0, 100]);
  });

  test('calls go in order, and one that is given up delays no other', async () => {
    const { clock, a } = await open();
    const [start, order, quit] = [clock.time, [], new AbortController()];
    const calls = ['a', 'b', 'quits', 'c'].map((name) =>
      a.wait(use(), name === 'quits' ? quit.signal : NEVER).then(() => order.push(name)),
    );
    quit.abort();
    await Promise.all(calls);
    expect([order, clock.time - start]).toEqual([['quits', 'a', 'b', 'c'], 200]);
  });

  test('a learned pace is written only over the version that was read, and is cleared out once forgotten', async () => {
    const table = paceTable((await scratchStore(await newPlace())).database);
    const pace = newPace([1e12], 1e12);
    const written = [
      await table.write('a', 0, pace, 1e12),
      await table.write('a', 0, pace, 1e12),
      await table.write('a', 1, pace, 1e12),
    ];
    expect([written, await table.read('a')]).toEqual([[true, false, true], { version: 2, pace }]);
    await table.write('b', 0, newPace([], 2e12), 2e12);
    expect(await table.read('a')).toEqual({ version: 0 });
  });

  test('tokens that were not used are given back', async () => {
    const { waited, a, b } = await open();
    await waited(a, use(500, 100));
    await a.correct(use(500, 100), 50);
    expect(await waited(b, use(1, 100))).toBe(500);
  });
}
