import type { Escalation } from '@reweave/engine';
import type { Mode } from '../deployment.ts';
import { type Loop, startLoop } from '../loop.ts';
import type { DriverPool } from '../run/driver-pool.ts';
import type { RunHost } from '../run/run-host.ts';
import type { ParkedGroup } from '../store/parked.ts';
import { HOUR_MS } from '../timers.ts';
import { groupKeyOf, ParkedNodes } from './parked.ts';

const PROBE_MS = 250;
const IDLE_MS = HOUR_MS;

/**
 * A server probes for every parked node. Any other process does so for the services that its own runs outwait, and is
 * idle until one does: a command with its own runs, and an embedded runtime with any run of the same incident.
 */
export function startProbing(drivers: DriverPool, runs: RunHost, cooldownMs: number, mode?: Mode): Loop {
  const { services } = drivers;
  const parked = new ParkedNodes(services, runs, cooldownMs);
  if (mode === 'serve') return startLoop('Probing', services.log, () => parked.release().then(() => PROBE_MS));

  const watched = new Map<string, ParkedGroup>();
  const loop = startLoop('Probing', services.log, async () => {
    const groups = [...watched.values()];
    const left = new Set(await parked.release(groups));
    // One that was named again meanwhile is another object, and stays.
    for (const group of groups)
      if (!left.has(group) && watched.get(groupKeyOf(group)) === group) watched.delete(groupKeyOf(group));
    return watched.size > 0 ? PROBE_MS : IDLE_MS;
  });
  const watch = (runId: string, escalations: Iterable<Escalation>): void => {
    const wasIdle = watched.size === 0;
    for (const { status, outwait, incidentId } of escalations) {
      const group = { incidentId, runId: mode === 'command' ? runId : undefined };
      if (status === 'OPEN' && outwait) watched.set(groupKeyOf(group), group);
    }
    if (wasIdle && watched.size > 0) loop.wake();
  };
  drivers.onEscalations = watch;
  // Another branch may keep its run from being let go for longer than the service is waited for.
  services.store.changes.subscribe(({ topic, id }) => {
    const state = topic === 'escalation' ? drivers.driverOf(id.slice(0, id.lastIndexOf('.')))?.state : undefined;
    const escalation = state?.escalations.get(id);
    if (state && escalation) watch(state.head.id, [escalation]);
  });
  return loop;
}
