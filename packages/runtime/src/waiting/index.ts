export { isAtRest, wakingBy } from './rest.ts';
export { type EventOptions, sendEvent } from './send-event.ts';
