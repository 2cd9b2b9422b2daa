import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Logger } from 'pino';
import { CallThreads, createPerformer } from '../actions/index.ts';
import { NO_LEDGER } from '../actions/performer.ts';
import type { Services } from '../actions/step.ts';
import { openBreakers } from '../breakers/index.ts';
import { McpServers } from '../mcp/index.ts';
import { createModels } from '../providers/index.ts';
import { Pacer } from '../rates/pacer.ts';
import { PacedRoutes } from '../rates/routes.ts';
import { SYSTEM_CLOCK } from '../run/clock.ts';
import type { RunServices } from '../run/services.ts';
import type { Settings } from '../settings/index.ts';
import { Files, withStore } from '../store/index.ts';
import { paceTable } from '../store/learned-paces.ts';
import { openTaskQueue } from '../tasks/index.ts';

/** What dry runs are carried out with. Its store is a temporary one, which holds their files and never a run. */
export interface Sandbox {
  settings: Settings;
  files: Files;
  servicesWith(over?: Partial<Services>): RunServices;
}

/** Nothing that `use` does reaches the project's data, its breakers or its history. */
export async function withSandbox<T>(
  project: Settings,
  log: Logger,
  use: (sandbox: Sandbox) => Promise<T>,
): Promise<T> {
  const dataDirectory = await mkdtemp(join(tmpdir(), 'reweave-dry-run-'));
  const settings = { ...project, dataDirectory };
  try {
    return await withStore({ dataDirectory }, 'default', async (store) => {
      const breakers = await openBreakers(store, settings);
      const pacer = new Pacer(store.database, SYSTEM_CLOCK);
      const routes = new PacedRoutes(paceTable(store.database), SYSTEM_CLOCK, settings);
      const shared: Services = {
        settings,
        files: new Files(store.database, settings.limits),
        models: createModels(settings, breakers, { pacer, routes }),
        routes,
        tasks: openTaskQueue(store, settings),
        mcp: new McpServers(settings),
        threads: new CallThreads((description) => log.error(description)),
        children: NO_LEDGER,
      };
      const servicesWith: Sandbox['servicesWith'] = (over) => {
        const services = { ...shared, ...over };
        const performer = createPerformer(services);
        return { store, settings: services.settings, performer, breakers, pacer, routes, clock: SYSTEM_CLOCK, log };
      };
      try {
        return await use({ settings, files: shared.files, servicesWith });
      } finally {
        shared.threads.close();
        await Promise.all([shared.mcp.close(), breakers.close()]);
      }
    });
  } finally {
    await rm(dataDirectory, { recursive: true, force: true });
  }
}
