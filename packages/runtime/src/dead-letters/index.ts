export { type DeadLetterEntry, type DeadLetterFilter, deadLetterWhere, type NewDeadLetter } from './entries.ts';
export { type ReplayJob, type ReplayStatus, replayJobs } from './jobs.ts';
export type { ReplayPreview } from './preview.ts';
export { type DeadLetters, isReplaySettled, openDeadLetters } from './queue.ts';
export { repeatedLetters } from './repeats.ts';
export type { ReplayRequest } from './request.ts';
