export { startExpiringClaims } from './expiry.ts';
export * from './queue.ts';
export * from './tasks.ts';
export * from './worker-queues.ts';
export type { ClaimedTask } from './worker-side.ts';
