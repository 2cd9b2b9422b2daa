import type { Logger } from 'pino';
import type { Runs } from '../run/runs.ts';
import type { Settings } from '../settings/index.ts';
import type { Store } from '../store/index.ts';

/** What reruns and recalls need of a runtime. */
export interface RedoServices {
  store: Store;
  settings: Settings;
  runs: Runs;
  log: Logger;
}
