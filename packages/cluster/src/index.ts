// Importing this loads none of Temporal's packages.
export { type Dispatcher, openDispatcher } from './dispatcher.ts';
export { requireWorkerPackages } from './packages.ts';
export { type Poller, startPoller } from './poller.ts';
export type { RunRef } from './protocol.ts';
export { type TemporalSettings, type TemporalTarget, targetOf } from './target.ts';
