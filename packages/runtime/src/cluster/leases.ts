import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { type TemporalTarget, targetOf } from '@reweave/cluster';
import { ReweaveError } from '@reweave/engine';
import { type ChildLedger, NO_LEDGER } from '../actions/performer.ts';
import type { Leases } from '../run/lease-manager.ts';
import type { Settings } from '../settings/index.ts';

/** The share of a lease that Temporal waits for a heartbeat. In the rest, the next worker calls for the owner. */
const HEARTBEAT_SHARE = 0.7;

export function temporalOf({ temporal, env, leaseMs }: Settings): TemporalTarget {
  if (temporal) return targetOf(temporal, env, Math.ceil(leaseMs * HEARTBEAT_SHARE));
  throw new ReweaveError(
    'BAD_USER_INPUT',
    'A worker is one member of a cluster, so the settings need `database` and `temporal`. On one machine, use `reweave serve`.',
  );
}

export function rollCallMs({ leaseMs }: Settings): number {
  return leaseMs * (1 - HEARTBEAT_SHARE);
}

/** Every owner counts as alive, since it is Temporal that notices a dead one. A dead one's watchdog ends its children. */
export function clusterLeases(): Leases & ChildLedger {
  return {
    ownerId: `${hostname()}/${process.pid}/${randomUUID()}`,
    lastSeen: () => performance.now(),
    endChildrenOf() {},
    ...NO_LEDGER,
  };
}
