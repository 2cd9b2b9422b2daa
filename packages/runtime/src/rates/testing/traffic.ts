import { setImmediate as settle } from 'node:timers/promises';
import { type Clock, sleep } from '../../run/clock.ts';
import type { PaceRow, PaceTable } from '../../store/learned-paces.ts';
import { PacedRoutes } from '../routes.ts';
import type { Limiter } from './limiters.ts';

export const DEFAULTS = {
  retry: { delayMs: 1000, maxDelayMs: 30_000, maxWaitMs: 600_000 },
  breaker: { threshold: 5, cooldownMs: 30_000 },
};

/** Time passes only in `run`, from one timer to the next. */
export class VirtualClock implements Clock {
  time: number;
  #timers: { at: number; callback(): void }[] = [];

  constructor(private seed: number) {
    this.time = 1e12 + Math.floor(this.random() * 60_000);
  }

  now = (): number => this.time;
  steady = (): number => this.time;

  random(): number {
    this.seed = (Math.imul(this.seed ^ (this.seed >>> 15), 0x2c1b3c6d) + 0x9e3779b9) >>> 0;
    return this.seed / 2 ** 32;
  }

  after(delayMs: number, callback: () => void): () => void {
    const timer = { at: this.time + Math.max(1, Math.round(delayMs)), callback };
    this.#timers.splice(this.#timers.findLastIndex(({ at }) => at <= timer.at) + 1, 0, timer);
    return () => {
      this.#timers = this.#timers.filter((other) => other !== timer);
    };
  }

  async run<T>(work: Promise<T>): Promise<T> {
    for (await settle(); this.#timers[0]; await settle()) {
      this.time = this.#timers[0].at;
      while (this.#timers[0]?.at === this.time) this.#timers.shift()?.callback();
    }
    return work;
  }
}

export function memoryTable(): PaceTable {
  const rows = new Map<string, PaceRow>();
  return {
    read: async (route) => rows.get(route) ?? { version: 0 },
    async write(route, version, pace) {
      const isNext = (rows.get(route)?.version ?? 0) === version;
      if (isNext) rows.set(route, { version: version + 1, pace });
      return isNext;
    },
  };
}

export interface Traffic {
  limiter: Limiter;
  calls?: number;
  /** Between one call's arrival and the next. */
  everyMs?: number;
  /** What a refusal says of the wait. */
  hint?: 'none' | 'seconds' | 'exact';
  headers?(now: number): Record<string, string>;
  /** Of an answer. */
  latencyMs?: number | (() => number);
  /** There and back. Each way varies by up to half. */
  networkMs?: number;
}

/** Processes that share a table, and call one route through it. */
export function network(clock: VirtualClock, processes = 1, table = memoryTable()) {
  const all = Array.from({ length: processes }, () => new PacedRoutes(table, clock, DEFAULTS));
  return async (traffic: Traffic) => {
    const { limiter, calls = 200, everyMs = 0, hint = 'none', headers, latencyMs = 0, networkMs = 10 } = traffic;
    const seen = { seconds: 0, refusals: 0, failures: 0 };
    const travel = () => sleep(clock, (networkMs / 2) * (1 + clock.random() / 2));
    const start = clock.now();
    const one = async (_: unknown, index: number): Promise<void> => {
      if (everyMs) await sleep(clock, index * everyMs);
      const call = (all[index % processes] as PacedRoutes).call('route', 'group');
      while (await call.start(Infinity, new AbortController().signal)) {
        await travel();
        const waitMs = limiter(clock.now());
        const fields = headers?.(clock.now()) ?? {};
        if (!waitMs && latencyMs) await sleep(clock, typeof latencyMs === 'number' ? latencyMs : latencyMs());
        await travel();
        seen.seconds = (clock.now() - start) / 1000;
        if (!waitMs) return call.passed(fields);
        seen.refusals += 1;
        const stated = { none: undefined, seconds: Math.ceil(waitMs / 1000) * 1000, exact: Math.ceil(waitMs) }[hint];
        if (!call.refused(stated)) return void seen.failures++;
      }
    };
    await clock.run(Promise.all(Array.from({ length: calls }, one)));
    return seen;
  };
}
