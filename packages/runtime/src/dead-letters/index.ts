export { type DeadLetterFilter, deadLetterWhere } from '../store/dead-letters.ts';
export { repeatedLetters } from '../store/letters-to-replay.ts';
export type { DeadLetterEntry, NewDeadLetter } from './entries.ts';
export { type ReplayJob, type ReplayStatus, replayJobs } from './jobs.ts';
export type { ReplayPreview } from './preview.ts';
export { type DeadLetters, openDeadLetters } from './queue.ts';
export type { ReplayRequest } from './request.ts';
export { driveWaitingRuns, isReplayAtRest } from './rest.ts';
