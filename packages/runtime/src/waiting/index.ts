export { outwaitingRuns } from '../store/parked.ts';
export { wakingBy } from '../store/strays.ts';
export { isAtRest, isSuspended } from './rest.ts';
export { type EventOptions, sendEvent } from './send-event.ts';
