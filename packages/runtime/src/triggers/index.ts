export { nextTimes } from './cron.ts';
export type { Delivery } from './delivery.ts';
export { triggersIn, triggersOf } from './services.ts';
export { FIRING_OUTCOMES } from './state.ts';
export { openTriggers, type Triggers } from './triggers.ts';
