import type { Logger } from 'pino';
import type { GivenFunctions } from '../actions/given-functions.ts';
import type { Performer } from '../actions/performer.ts';
import type { Breakers } from '../breakers/breakers.ts';
import type { Pacer } from '../rates/pacer.ts';
import type { PacedRoutes } from '../rates/routes.ts';
import type { Settings } from '../settings/index.ts';
import type { Store } from '../store/index.ts';
import type { Clock } from './clock.ts';

/** What driving a run takes. */
export interface RunServices {
  store: Pick<Store, 'journal' | 'ledger' | 'database' | 'changes'>;
  settings: Settings;
  performer: Performer;
  functions?: GivenFunctions;
  breakers: Breakers;
  pacer: Pacer;
  routes: PacedRoutes;
  clock: Clock;
  log: Logger;
}
