export { isAtRest } from './driver.ts';
export * from './runs.ts';
