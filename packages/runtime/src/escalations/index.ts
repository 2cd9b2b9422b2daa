export * from './assignee.ts';
export * from './notifier.ts';
