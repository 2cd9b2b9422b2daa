import type { Mode } from '../deployment.ts';
import { type Loop, startLoop } from '../loop.ts';
import type { DriverPool } from '../run/driver-pool.ts';
import type { RunHost } from '../run/run-host.ts';
import { HOUR_MS } from '../timers.ts';
import { RecoveryBootstrapper } from './bootstrapper.ts';

const SWEEP_MS = 250;
const IDLE_MS = HOUR_MS;

export interface Recovery {
  /** Takes up the runs whose owner died and those that are due, and gives their ids. */
  bootstrap(): Promise<string[]>;
  /** Has an embedded runtime take up runs from now on as they fall due. */
  watch(): void;
}

/**
 * Takes up queued runs as places come free. A server looks for any run that needs an owner, and does so all the time.
 * An embedded runtime looks for those that are due, from when it first has to do with a run that waits.
 */
export function startSweeping(drivers: DriverPool, runs: RunHost, mode?: Mode): { recovery: Recovery; loops: Loop[] } {
  const { store, log } = drivers.services;
  const recovery = new RecoveryBootstrapper(drivers);
  let isWatching = mode === 'serve';
  let hasBacklog = false;
  let queuedCount = 0;
  const loop = startLoop('Recovery', log, async () => {
    const before = queuedCount;
    const dueOnly = mode !== 'serve' && before === 0;
    // A run that is queued during a sweep may come too late for it.
    if (isWatching || hasBacklog) hasBacklog = (await recovery.sweep({ dueOnly })) || queuedCount > before;
    return isWatching || hasBacklog ? SWEEP_MS : IDLE_MS;
  });
  const watch = (): void => {
    if (isWatching || mode === 'command') return;
    isWatching = true;
    loop.wake();
  };
  drivers.onWaiting = watch;
  drivers.onVacancy = () => hasBacklog && loop.wake();
  runs.onQueued = () => {
    hasBacklog = true;
    queuedCount += 1;
    loop.wake();
  };
  store.changes.subscribe(({ topic }) => topic === 'woken' && isWatching && loop.wake());
  return { recovery: { bootstrap: () => recovery.bootstrap().finally(watch), watch }, loops: [loop] };
}
