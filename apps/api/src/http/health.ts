import { checkpoints } from '@reweave/runtime';
import type { RequestHandler } from 'express';
import type { Gateway } from '../gateway.ts';
import { credentialOf, requireCaller } from './identity.ts';

/**
 * Without a token it sums over all tenants and names nothing. With one it is of that tenant, and names the stale runs.
 * A store that can be read and not written, as on a full disk, is unavailable.
 * Stale checkpoints leave the status 200: they are for a person to look at, and a restart would not help.
 */
export function health({ tenants, closing }: Gateway): RequestHandler {
  return async (request, response) => {
    const caller = request.headers.authorization ? await requireCaller(tenants, credentialOf(request)) : undefined;
    const asked = caller ? [caller.tenant] : tenants.open();
    const results = await Promise.allSettled(
      asked.map(async ({ runtime: { store } }) => ((await store.isWritable()) ? [await checkpoints(store)] : [])),
    );
    const reports = results.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
    const unavailableStores = results.length - reports.length + (caller ? 0 : tenants.failing());
    const staleCheckpoints = reports.reduce((sum, { stale }) => sum + stale, 0);
    const down = closing.aborted || reports.length === 0;
    response.status(down ? 503 : 200).json({
      status: down ? 'unavailable' : staleCheckpoints + unavailableStores > 0 ? 'degraded' : 'ok',
      unavailableStores,
      activeRuns: reports.reduce((sum, { active }) => sum + active, 0),
      staleCheckpoints,
      staleRunIds: caller && caller.viewer.role !== 'WORKER' ? reports[0]?.staleRunIds : undefined,
    });
  };
}
