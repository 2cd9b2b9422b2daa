import { arrivalsDuring, type Incident } from './incidents.ts';
import { modelNetwork } from './network.ts';
import type { Outcome, Policy } from './policy.ts';
import { swap, VirtualTime } from './virtual-time.ts';

const TEND_EVERY_MS = 60_000;
const DAY_MS = 86_400_000;

export interface Replay {
  outcomes: Outcome[];
  calls: number;
  notifications: number;
}

async function play(policy: Policy, time: VirtualTime, arrivals: number[]): Promise<void> {
  const waitUntil = async (endMs: number): Promise<void> => {
    await time.advanceTo(time.now());
    while (time.now() < endMs && !(await policy.isIdle())) {
      await time.advanceTo(Math.min(endMs, time.now() + TEND_EVERY_MS));
      await policy.tend?.();
    }
    await time.advanceTo(endMs);
  };
  for (const atMs of arrivals) {
    await waitUntil(atMs);
    await policy.start(`run ${atMs}`);
  }
  await waitUntil(time.now() + 2 * DAY_MS);
  if (!(await policy.isIdle())) throw new Error('A run was still going two days after the last one started.');
}

/** It replaces the process's clock, timers and `fetch` meanwhile, so nothing else may run beside it. */
export async function replay(incidents: Incident[], open: () => Policy | Promise<Policy>): Promise<Replay> {
  const time = new VirtualTime(Math.min(...incidents.map(({ startMs }) => startMs)) - DAY_MS);
  const network = modelNetwork(incidents);
  const restores = [
    swap(Date, { now: time.now }),
    swap(globalThis, { setTimeout: time.setTimeout, clearTimeout: time.clearTimeout, fetch: network.fetch }),
  ];
  try {
    const policy = await open();
    network.calls = 0;
    await play(policy, time, arrivalsDuring(incidents));
    return { outcomes: await policy.close(), calls: network.calls, notifications: network.notifications };
  } finally {
    for (const restore of restores) restore();
  }
}
