export { wakingBy } from '../store/due-runs.ts';
export { outwaitingRuns } from '../store/parked.ts';
export { isAtRest, isSuspended } from './rest.ts';
export { type EventOptions, sendEvent } from './send-event.ts';
