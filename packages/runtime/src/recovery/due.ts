import type { DriverPool } from '../run/driver-pool.ts';
import { type DueBy, dueRuns, dueWorkflows, type RunToAdopt } from '../store/due-runs.ts';

export interface Due {
  runs: RunToAdopt[];
  /** Some workflow may have more than was wanted of it. */
  hasMore: boolean;
}

/** The first due runs of every workflow, so that no backlog hides another workflow's. */
export async function dueOfEach(drivers: DriverPool, by: DueBy, wantedOf: (workflow: string) => number): Promise<Due> {
  const { database } = drivers.services.store;
  const found: RunToAdopt[][] = [];
  let hasMore = false;
  const wishes = (await dueWorkflows(database, by)).map((workflow) => ({ workflow, wanted: wantedOf(workflow) }));
  for (const { workflow, wanted } of wishes) {
    const runs = wanted > 0 ? await dueRuns(database, drivers.programs, workflow, by, wanted) : [];
    found.push(runs);
    hasMore ||= runs.length >= wanted;
  }
  return { runs: found.flat(), hasMore };
}
