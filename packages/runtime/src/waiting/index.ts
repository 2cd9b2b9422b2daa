export { outwaitingRuns } from '../store/parked.ts';
export { isAtRest, wakingBy } from './rest.ts';
export { type EventOptions, sendEvent } from './send-event.ts';
