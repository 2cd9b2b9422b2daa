import type { Logger } from 'pino';
import type { Runs } from '../run/runs.ts';
import type { Settings } from '../settings/index.ts';
import type { Store } from '../store/index.ts';
import type { CurrentWorkflows } from '../workflows/current.ts';
import type { Catalog } from '../workflows/index.ts';

/** What the queue needs of a runtime. */
export interface ReplayServices {
  store: Store;
  settings: Settings;
  runs: Runs;
  log: Logger;
  catalog?: Pick<Catalog, 'list'>;
  workflows: CurrentWorkflows;
}
